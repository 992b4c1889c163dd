package main

import (
	"html"
	"net/http"
	"regexp"

	"example.com/hotpath/examples/product/internal/catalog"
)

type handler struct {
	products map[string]catalog.Product
}

func newHandler(products map[string]catalog.Product) *handler {
	return &handler{products: products}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code := r.FormValue("code")
	if !validCode(code) {
		http.Error(w, "code must be two capital letters and two digits", http.StatusBadRequest)
		return
	}
	product, ok := h.find(code)
	if !ok {
		http.Error(w, "no such product", http.StatusNotFound)
		return
	}

	page := "<!doctype html>\n"
	page += "<title>" + html.EscapeString(product.Code) + "</title>\n"
	page += "<h1>" + html.EscapeString(product.Name) + "</h1>\n"
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write([]byte(page)) // This fails only when the client has gone.
}

func validCode(code string) bool {
	return regexp.MustCompile(`^[A-Z]{2}[0-9]{2}$`).MatchString(code)
}

func (h *handler) find(code string) (catalog.Product, bool) {
	for _, product := range h.products {
		if product.Code == code {
			return product, true
		}
	}
	return catalog.Product{}, false
}
