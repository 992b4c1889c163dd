package main

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"example.com/hotpath/examples/internal/servicetest"
)

func BenchmarkPad50(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		leftPad("test", 50, '*')
	}
}

func BenchmarkMetric(b *testing.B) {
	stats := newStatsd(io.Discard, "leftpad", 1)
	b.ReportAllocs()
	for b.Loop() {
		stats.Timing("latency", 1234*time.Microsecond)
	}
}

func BenchmarkHandler(b *testing.B) {
	packets := newSender(servicetest.DialUDP(b, servicetest.ListenUDP(b)))
	defer packets.Close()
	log := newLogger(servicetest.NullFile(b), slog.LevelInfo)
	defer log.Close()
	h := &handler{log: log, stats: newStatsd(packets, "leftpad", defaultSampleRate)}
	w := servicetest.NewSink(b)
	r := httptest.NewRequest(http.MethodGet, "/v1/leftpad/?str=test&len=50&chr=*", nil)
	r.Header.Set("User-Agent", "Go-http-client/1.1")
	b.ReportAllocs()
	for b.Loop() {
		h.ServeHTTP(w, r)
	}
}
