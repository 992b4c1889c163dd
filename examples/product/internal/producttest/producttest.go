// Package producttest holds the tests that the handlers of both versions must pass.
package producttest

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"

	"example.com/hotpath/examples/product/internal/catalog"
)

// Handler tests a handler on a small catalog, with all the requests at once.
func Handler(t *testing.T, newHandler func(map[string]catalog.Product) http.Handler) {
	handler := newHandler(map[string]catalog.Product{
		"AA00": {Code: "AA00", Name: "Plain"},
		"ZZ99": {Code: "ZZ99", Name: `<b>"Tom" & Jerry's</b>`},
	})
	var requests sync.WaitGroup
	expect := func(code string, status int, contentType, body string) {
		requests.Go(func() {
			for range 20 {
				w := httptest.NewRecorder()
				handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/product?code="+url.QueryEscape(code), nil))
				if w.Code != status || w.Header().Get("Content-Type") != contentType || w.Body.String() != body {
					t.Errorf("code %q: got %d %v %q, want %d %s %q", code, w.Code, w.Header(), w.Body, status, contentType, body)
					return
				}
			}
		})
	}

	const page, text = "text/html; charset=utf-8", "text/plain; charset=utf-8"
	expect("AA00", http.StatusOK, page, "<!doctype html>\n<title>AA00</title>\n<h1>Plain</h1>\n")
	expect("ZZ99", http.StatusOK, page, "<!doctype html>\n<title>ZZ99</title>\n<h1>&lt;b&gt;&#34;Tom&#34; &amp; Jerry&#39;s&lt;/b&gt;</h1>\n")
	expect("AB12", http.StatusNotFound, text, "no such product\n")
	for _, code := range []string{
		"", "AA0", "AA000", "AAA00", "aa00", "00AA", "AA00\n", " AA00", "É00", "AA٣", "<b>",
		"@A00", "[A00", "A@00", "A[00", "AA/0", "AA:0", "AA0/", "AA0:", // just outside each range
	} {
		expect(code, http.StatusBadRequest, text, "code must be two capital letters and two digits\n")
	}
	requests.Wait()
}
