package cli

import (
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
)

func TestURLOfAServiceOrOfAProfile(t *testing.T) {
	t.Setenv("PPROF_TMPDIR", t.TempDir())
	cache := t.TempDir()
	t.Setenv(recording.CacheVariable, cache)
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.Handle("/files/7", pprof.Handler("heap"))
	server := httptest.NewServer(mux)
	defer server.Close()

	for _, c := range []struct {
		path      string
		isService bool
	}{{"/debug/pprof/heap", false}, {"/files/7", false}, {"/a-page", true}} {
		_, stderr, status := hotpath("", "explain", "-rules=false", "-seconds", "1", server.URL+c.path)
		if recorded := recording.Is(filepath.Join(cache, "latest")); status != exitDone || recorded != c.isService {
			t.Errorf("%s: status %d, recorded %t\n%s", c.path, status, recorded, stderr)
		}
	}

	dir := filepath.Join(t.TempDir(), "live")
	if stdout, stderr, status := hotpath("", "record", "-o", dir, "-json", "-seconds", "1", server.URL); status != exitDone || !strings.Contains(stdout, `"goroutine.pb.gz"`) {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
	if _, stderr, status := hotpath("", "record", "-o", dir, server.URL+"/debug/pprof/heap?token=secret"); status != exitError || strings.Contains(stderr, "secret") {
		t.Errorf("status %d\n%s", status, stderr)
	}
}
