package load

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func showTargets(targets []Target) (lines []string) {
	for _, t := range targets {
		lines = append(lines, strings.TrimSpace(t.Method+" "+t.URL.String()))
	}
	return lines
}

func TestFilesOfURLs(t *testing.T) {
	const text = "# pages\r\n\r\n  http://a:1/x?q=1,2 # two\r\n\"/é\"\r\nb:2\r\npost '/c'\r\nPURGE /d HTTP/1.1\r\n/e"
	const want = "[http://a:1/x?q=1,2 https://me:pw@c:3/%C3%A9 http://b:2 POST https://me:pw@c:3/c PURGE https://me:pw@c:3/d https://me:pw@c:3/e]"
	base := planFor(t, "https://me:pw@c:3/ignored?token=1").Targets[0].URL
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, file := range []string{text, "\ufeff" + text, wide, strings.ReplaceAll(text, "\r", ""), strings.ReplaceAll(text, "\n", "")} {
		targets, err := ReadTargets(strings.NewReader(file), base)
		if got := fmt.Sprint(showTargets(targets)); err != nil || got != want {
			t.Errorf("%q gives %s, %v", file, got, err)
		}
	}
	for file, want := range map[string]string{
		"\n#\n":                          "no URL",
		"\n/path":                        "line 2: this path has no server",
		"http://a:1/\xe9":                "UTF-8",
		"a:1\nftp://me:secret@a:1/":      "line 2: this is not an HTTP URL",
		"url\na:1":                       "line 1: this looks like a title or a header row",
		"METHOD URL\nGET a:1":            "header row",
		`"url","weight"`:                 "header row",
		`"http://a:1/","5"`:              "in quotes",
		"“http://a:1/”":                  "in quotes",
		"http://a:1/x;":                  "ends in a comma or a semicolon",
		"http://a:1/ POST key=secret":    "the method goes before",
		"http://a:1/a secret":            "%20",
		"a:1\nKey: secret":               "line 2: a header or an @body belongs right below",
		"GET a:1\n\n@body":               "line 3: a header or an @body belongs right below",
		"GET a:1\nsecret:123":            "line 2: this could be a header or a URL",
		"GET a:1\nKey: secret\x7f":       "line 2: this is not a header",
		"POST a:1\n@no-such-body.json":   "line 2: cannot read the body",
		`{"url":"http://a:1/?q=secret"}`: "JSON",
	} {
		if _, err := ReadTargets(strings.NewReader(file), nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v, and not %q", file, err, want)
		}
	}
}

func TestEachRequestOfAListHasItsOwnMethodHeadersAndBody(t *testing.T) {
	var mu sync.Mutex
	seen := map[string]int{}
	p := planFor(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		seen[fmt.Sprint(r.Method, " ", r.URL, " ", r.Header["X-Tag"], " ", string(body))]++
	}))
	t.Chdir(t.TempDir())
	if err := os.WriteFile("my body", []byte("own"), 0o600); err != nil {
		t.Fatal(err)
	}
	var err error
	p.Targets, err = ReadTargets(strings.NewReader("GET /a\nGET /b\nx-tag: 1\n# more\nX-Tag:two\n\nPUT /c\n@my body\nPATCH /d\n/e"), p.Targets[0].URL)
	if err != nil {
		t.Fatal(err)
	}
	p.Method, p.Body, p.Remote.Headers = http.MethodPost, []byte("usual"), []string{"X-Tag: 0"}
	mustRun(t.Context(), t, p)

	mu.Lock()
	defer mu.Unlock()
	want := map[string]int{"GET /a [0] ": 4, "GET /b [1 two] ": 4, "PUT /c [0] own": 4, "PATCH /d [0] usual": 4, "POST /e [0] usual": 4}
	if !maps.Equal(seen, want) {
		t.Errorf("the server saw %v", seen)
	}
}

// FuzzURLs checks that a list which is written out again reads the same.
func FuzzURLs(f *testing.F) {
	f.Add("# pages\r\n\r\n  http://a:1/x?q=1 \r\n/é\r\nb:2\nget '/c'\nA: b")
	f.Add("\xff\xfea\x00:\x001\x00")
	base := &url.URL{Scheme: "https", Host: "c:3", User: url.UserPassword("me", "pw")}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "@") {
			return // it could name any file
		}
		targets, err := ReadTargets(strings.NewReader(text), base)
		if err != nil {
			return
		}
		again, err := ReadTargets(strings.NewReader(strings.Join(showTargets(targets), "\n")), nil)
		if err != nil || !slices.Equal(showTargets(targets), showTargets(again)) {
			t.Fatalf("%q became %q, %v", showTargets(targets), showTargets(again), err)
		}
	})
}
