package main

import (
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/useragent/internal/agenttest"
)

func mustHandler(tb testing.TB) *handler {
	h, err := newHandler()
	if err != nil {
		tb.Fatal(err)
	}
	return h
}

func TestHandler(t *testing.T) {
	agenttest.Handler(t, mustHandler(t))
}

// Under the race detector a pool drops a quarter of what it is given. That is
// half an allocation a request, and AllocsPerRun rounds down.
func TestHandlerDoesNotAllocate(t *testing.T) {
	h := mustHandler(t)
	w, r := servicetest.NewSink(t), agenttest.NewRequest(agenttest.Browser)
	if n := testing.AllocsPerRun(2000, func() { h.ServeHTTP(w, r) }); n > 0 {
		t.Errorf("a request allocates %v times", n)
	}
}

func BenchmarkHandler(b *testing.B) {
	h := mustHandler(b)
	w, r := servicetest.NewSink(b), agenttest.NewRequest(agenttest.Browser)
	b.ReportAllocs()
	for b.Loop() {
		h.ServeHTTP(w, r)
	}
}
