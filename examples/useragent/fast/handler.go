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
		contentType: []string{"text/plain; charset=utf-8"},
		buffers:     sync.Pool{New: func() any { return new(make([]byte, 0, 512)) }},
	}, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	w.Header()["Content-Type"] = h.contentType

	// The server bounds a request's headers, and so the size of a pooled buffer.
	buffer := h.buffers.Get().(*[]byte)
	body := (*buffer)[:0]
	body = append(body, "host: "...)
	body = append(body, h.host...)
	body = append(body, "\nagent: "...)
	body = append(body, r.UserAgent()...)
	body = append(body, "\nlatency: "...)
	body = append(body, time.Since(start).String()...)
	body = append(body, '\n')
	_, _ = w.Write(body) // This fails only when the client has gone.

	// Write may not keep body, so another request can have it now.
	*buffer = body
	h.buffers.Put(buffer)
}
