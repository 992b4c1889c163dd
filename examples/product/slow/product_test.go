package main

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/product/internal/catalog"
	"example.com/hotpath/examples/product/internal/producttest"
)

func TestHandler(t *testing.T) {
	producttest.Handler(t, func(products map[string]catalog.Product) http.Handler { return newHandler(products) })
}

// BenchmarkHandler reuses one request, which keeps its parsed form.
func BenchmarkHandler(b *testing.B) {
	h := newHandler(catalog.New())
	w := servicetest.NewSink(b)
	r := httptest.NewRequest(http.MethodGet, "/product?code=AA11", nil)
	b.ReportAllocs()
	for b.Loop() {
		h.ServeHTTP(w, r)
	}
}

// BenchmarkParseAndHandle parses each request from its bytes, as a server must.
func BenchmarkParseAndHandle(b *testing.B) {
	h := newHandler(catalog.New())
	w := servicetest.NewSink(b)
	wire := strings.NewReader("")
	reader := bufio.NewReader(wire)
	b.ReportAllocs()
	for b.Loop() {
		wire.Reset("GET /product?code=AA11 HTTP/1.1\r\nHost: localhost\r\n\r\n")
		r, err := http.ReadRequest(reader)
		if err != nil {
			b.Fatal(err)
		}
		h.ServeHTTP(w, r)
	}
}
