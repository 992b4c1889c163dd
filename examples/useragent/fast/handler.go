package main

import (
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"
)

type handler struct {
	host        string
	started     time.Time
	contentType []string // Header.Set would allocate this for each request.
	buffers     sync.Pool
}

// newHandler reads the host name now. It does not see a later change.
func newHandler() (*handler, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("reading the host name: %w", err)
	}
	return &handler{
		host:        host,
		started:     time.Now(),
		contentType: []string{"text/plain; charset=utf-8"},
		buffers:     sync.Pool{New: func() any { return new(make([]byte, 0, 512)) }},
	}, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := h.uptime()
	w.Header()["Content-Type"] = h.contentType

	// The server bounds a request's headers, and so the size of a pooled buffer.
	buffer := h.buffers.Get().(*[]byte)
	body := append((*buffer)[:0], "host: "...)
	body = append(body, h.host...)
	body = append(body, "\nagent: "...)
	body = append(body, userAgent(r)...)
	body = append(body, "\nlatency: "...)
	body = append(body, (h.uptime() - start).String()...)
	body = append(body, '\n')
	_, _ = w.Write(body) // This fails only when the client has gone.

	// Write may not keep body, so another request can have it now.
	*buffer = body
	h.buffers.Put(buffer)
}

// uptime reads only the monotonic clock, where time.Now also reads the date.
func (h *handler) uptime() time.Duration {
	return time.Since(h.started)
}

// userAgent is r.UserAgent without the check that the key is in canonical form.
func userAgent(r *http.Request) string {
	if agents := r.Header["User-Agent"]; len(agents) > 0 {
		return agents[0]
	}
	return ""
}
