package watch

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"net/url"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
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

func TestWhoGetsAWatchsClientCertificate(t *testing.T) {
	for _, c := range []struct{ flags, targets, want string }{
		{"", "http://a:1 b:2", "store true, system's authorities false"},
		{"", "https://a", "store false, system's authorities true"},
		{"", "https://a https://b", "-tls_cert may hold credentials"},
		{"-H Key:secret", "a:1 b:2", "-H may hold credentials"},
		{"-credentials-for db", "https://a https://b", "store true"},
		{"-credentials-for a", "https://a https://b", "store false"},
		{"-credentials-for *", "https://a", "store true"},
		{"-credentials-for other", "https://a", "would go to no server"},
	} {
		var o remote.Options
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		o.AddFlags(flags)
		if err := flags.Parse(strings.Fields("-tls_cert c -tls_key k " + c.flags)); err != nil {
			t.Fatal(err)
		}
		var targets []Target
		for address := range strings.FieldsSeq(c.targets) {
			targets = append(targets, Target{Address: address})
		}
		tls := storeTLS(o, targets)
		isShown := tls.CertFile != "" && !tls.Withholds(&url.URL{Scheme: "https", Host: "db:8443"})
		got := fmt.Sprintf("store %v, system's authorities %v", isShown, tls.SystemCAs)
		if err := (Options{Remote: o, Store: "clickhouse+https://db/profiles"}).checkCredentials(targets); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q for %s gives %q; want %q", c.flags, c.targets, got, c.want)
		}
	}
}
