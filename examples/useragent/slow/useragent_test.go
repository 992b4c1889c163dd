package main

import (
	"net/http"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/useragent/internal/agenttest"
)

func TestHandler(t *testing.T) {
	agenttest.Handler(t, http.HandlerFunc(describe))
}

func BenchmarkHandler(b *testing.B) {
	w, r := servicetest.NewSink(b), agenttest.NewRequest(agenttest.Browser)
	b.ReportAllocs()
	for b.Loop() {
		describe(w, r)
	}
}
