package watch

import (
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/sys/remote"
)

func TestAStackThatAwaitsACollectionLosesNoAllocations(t *testing.T) {
	const block = 64 << 20 // so large that it is always sampled

	service := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer service.Close()
	w := watcherOf(t, targetAt(t, service.URL), Options{NoGC: true})
	folder := filepath.Join(t.TempDir(), "store")
	writer, err := store.NewWriter(t.Context(), folder, store.WriteOptions{Every: step})
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()

	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	runtime.KeepAlive(make([]byte, block))
	for range 2 {
		snapshot, ok := w.visit(t.Context())
		if !ok {
			t.Fatal(w.current().Error)
		}
		if err := writer.Save(snapshot); err != nil {
			t.Fatal(err)
		}
		runtime.GC()
	}

	kept, err := store.Open(t.Context(), folder, remote.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := kept.Read(t.Context(), store.Filter{}, recording.Heap)
	if err != nil {
		t.Fatal(err)
	}
	if allocated := r.Profiles[recording.Heap].Total("alloc_space"); allocated < block || allocated >= 2*block {
		t.Errorf("%d bytes were allocated; want %d and a little", allocated, block)
	}
}
