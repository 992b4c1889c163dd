package input

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/sys/remote"
)

func TestRequest(t *testing.T) {
	for _, c := range []struct {
		source           string
		seconds, timeout time.Duration
		want             string
	}{
		{"host:1", 0, 0, "http://host:1/debug/pprof/profile 1m5s"},
		{"https://host/?seconds=10", -1, -1, "https://host/debug/pprof/profile?seconds=10 20s"},
		{"host:1/heap?seconds=10&gc=1", 2, 0, "http://host:1/heap?gc=1&seconds=2 8s"},
		{"host:1/heap", 100, 7, "http://host:1/heap?seconds=100 12s"},
	} {
		options := Options{Seconds: c.seconds * time.Second, Timeout: c.timeout * time.Second}
		if got := fmt.Sprint(options.request(must(remote.ParseURL(c.source)))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.source, got, c.want)
		}
	}
}

func TestSymbolURL(t *testing.T) {
	for profile, want := range map[string]string{
		"/debug/pprof/mutex?seconds=3&key=k": "/debug/pprof/symbol?key=k",
		"/app/pprof/growth":                  "/app/pprof/symbol",
		"/app/pprof/mutex":                   "/app/pprof/symbolz",
		"/heapz":                             "/symbolz",
	} {
		if got := symbolURL(must(url.Parse(profile))).String(); got != want {
			t.Errorf("%s: got %s, want %s", profile, got, want)
		}
	}
}

// protectedServer serves this process's profiles to those who have all three secrets.
func protectedServer(t *testing.T) (base string, options Options) {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "a;b 1\na;c %s\n", r.Header.Get("Key")) })
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "a;b 1\n")
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret1" || r.Header.Get("Key") != "secret2" || r.URL.Query().Get("token") != "secret3" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return "me:secret1@" + server.Listener.Addr().String(), Options{Remote: remote.Options{Headers: []string{"Key: secret2"}}}
}

func TestFetch(t *testing.T) {
	base, options := protectedServer(t)
	for path, want := range map[string]string{
		"/debug/pprof/goroutine?":          " goroutine",
		"/debug/pprof/goroutine?debug=1&":  " goroutine",
		"/debug/pprof/goroutine?debug=2&":  " goroutine",
		"/debug/pprof/heap?token=secret4&": "/debug/pprof/heap?token=xxxxx&token=xxxxx: the server answered 401 Unauthorized: who are you?",
		"/debug/pprof/nothing?":            "404 Not Found: Unknown profile",
		"/debug/pprof/?":                   "an HTML page",
		"/echo?":                           `line 2 ends in "xxxxx"`,
		"/cut?":                            "hung up",
	} {
		opener := Opener{Options: options}
		if got := outcome(opener.Open(t.Context(), base+path+"token=secret3")); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %q, want %q and no secret", path, got, want)
		}
	}
}

func TestAllocsAsTextDefaultsToAllocSpace(t *testing.T) {
	base, options := protectedServer(t)
	opener := Opener{Options: options}
	for kind, want := range map[string]string{"allocs": "alloc_space", "heap": ""} {
		source := must(opener.Open(t.Context(), base+"/debug/pprof/"+kind+"?debug=1&token=secret3"))
		if got := source.Profile.DefaultSampleType; got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}

func TestBaseURLThenSymbolsThenCopy(t *testing.T) {
	base, options := protectedServer(t)
	var notes []string
	options.Seconds, options.Note = time.Second, func(note string) { notes = append(notes, note) }
	opener := Opener{Options: options}
	source := must(opener.Open(t.Context(), base+"?token=secret3"))

	_, host, _ := strings.Cut(base, "@")
	name := "http://" + host + "/debug/pprof/profile?seconds=1&token=xxxxx"
	if want := []string{"Fetching profile over HTTP from " + name, "Please wait... (1s)"}; source.Name != name || !reflect.DeepEqual(notes, want) {
		t.Errorf("got the name %s and the notes %q, want %q", source.Name, notes, want)
	}
	if source.Profile.TypeIndex("cpu") < 0 {
		t.Errorf("got %v, want a CPU profile", source.Profile.SampleTypes)
	}

	first, last := uint64(reflect.ValueOf(strings.Fields).Pointer()), uint64(reflect.ValueOf(url.Parse).Pointer())
	names := must(source.Server.Symbols(t.Context(), []uint64{first, 1, last}))
	if want := map[uint64]string{first: "strings.Fields", last: "net/url.Parse"}; !reflect.DeepEqual(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}

	t.Setenv("PPROF_TMPDIR", t.TempDir())
	path := must(SaveCopy(source.Profile))
	content, err := gzip.NewReader(strings.NewReader(string(must(os.ReadFile(path)))))
	if err != nil {
		t.Fatal(err)
	}
	if saved := must(io.ReadAll(content)); strings.Contains(path+string(saved), "secret") {
		t.Errorf("%s holds a secret", path)
	}
}
