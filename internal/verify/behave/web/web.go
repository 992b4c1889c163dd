// Package web adds the types of net/http to the library of the harness. Its source is
// added to the user's module, and is linked only for a package that imports net/http.
package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"

	"example.com/hotpath/internal/verify/behave/tap"
	"example.com/hotpath/internal/verify/behave/wire"
)

// Register must be called before the harness starts.
func Register() {
	const request = "&http.Request{Method: $0, URL: &url.URL{Path: $1}, Host: $2, Header: $3, Body: http.NoBody}"
	tap.Funcs[wire.Library+request] = func(method, path, host string, header http.Header) *http.Request {
		return &http.Request{Method: method, URL: &url.URL{Path: path}, Host: host, Header: header, Body: http.NoBody}
	}
	tap.Funcs[wire.Library+"httptest.NewRecorder()"] = httptest.NewRecorder
	tap.Funcs[wire.Library+"http.NotFoundHandler()"] = http.NotFoundHandler
}
