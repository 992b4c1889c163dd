package main

import (
	"fmt"
	"html"
	"net/http"

	"example.com/hotpath/examples/product/internal/catalog"
)

// handler is never written to once it is made, so requests can share all of it.
type handler struct {
	pages       map[string][]byte // by product code
	contentType []string          // Header.Set would allocate this for each request.
}

// newHandler renders every page now. It does not see later changes to products.
func newHandler(products map[string]catalog.Product) *handler {
	pages := make(map[string][]byte, len(products))
	for _, product := range products {
		pages[product.Code] = fmt.Appendf(nil, "<!doctype html>\n<title>%s</title>\n<h1>%s</h1>\n",
			html.EscapeString(product.Code), html.EscapeString(product.Name))
	}
	return &handler{pages: pages, contentType: []string{"text/html; charset=utf-8"}}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code := r.FormValue("code")
	if !validCode(code) {
		http.Error(w, "code must be two capital letters and two digits", http.StatusBadRequest)
		return
	}
	page, ok := h.pages[code]
	if !ok {
		http.Error(w, "no such product", http.StatusNotFound)
		return
	}
	w.Header()["Content-Type"] = h.contentType
	_, _ = w.Write(page) // This fails only when the client has gone.
}

func validCode(code string) bool {
	return len(code) == 4 && isCapital(code[0]) && isCapital(code[1]) && isDigit(code[2]) && isDigit(code[3])
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
