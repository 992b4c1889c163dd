package remote

import (
	"errors"
	"net/http"
	"net/url"
	"testing"
)

func TestParseAndShow(t *testing.T) {
	for text, want := range map[string]string{
		"localhost:6060":                    "http://localhost:6060",
		":6060/debug/pprof/heap?gc=1":       "http://:6060/debug/pprof/heap?gc=1",
		"[::1]:80/x#part":                   "http://[::1]:80/x",
		"me:pw@host/x":                      "http://host/x",
		"host:1/x?back=http://a":            "http://host:1/x?back=xxxxx",
		"HTTPS://token@host?a=b&seconds=3":  "https://host?a=xxxxx&seconds=3",
		"https+insecure://host/?dG9rZW4=&t": "https+insecure://host/?xxxxx&xxxxx",

		"cpu.prof":                "file cpu.prof",
		"out/12:30":               "file out/12:30",
		"cpu-12:30.prof":          "file cpu-12:30.prof",
		"C:/mod/a@v1/cpu.prof":    "file C:/mod/a@v1/cpu.prof",
		`C:\mod\a@v1\cpu.prof`:    `file C:\mod\a@v1\cpu.prof`,
		"what?.prof":              "file what?.prof",
		"host/heap?token=t":       "file host/heap?token=xxxxx",
		"me:p/w@host:80":          "file xxxxx@host:80",
		"http://me:p#w@host/?t=1": "malformed http://xxxxx@host/?t=xxxxx",
		"htp://me:pw@host":        "malformed htp://xxxxx@host",
		"http://":                 "malformed http://",
	} {
		var got string
		if u, err := ParseURL(text); err == nil {
			got = Show(u)
		} else if errors.Is(err, ErrNotURL) {
			got = "file " + ShowUnparsed(text)
		} else {
			got = "malformed " + ShowUnparsed(text)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestHide(t *testing.T) {
	secrets := secretsOf(must(url.Parse("http://tokenuser@host?seconds=30&a=abcdefgh&b=efghijkl")), http.Header{"X-Try": {"1"}})
	const text, want = "401 for tokenuser, try 1, 30 s, abcdefghijkl", "401 for xxxxx, try xxxxx, 30 s, xxxxx"
	if got := secrets.hide(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
