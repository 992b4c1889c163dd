package main

import (
	"net/http"
	"os"
	"strings"
	"time"
)

func describe(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	host, err := os.Hostname()
	if err != nil {
		http.Error(w, "the host name is unknown", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")

	var lines []string
	lines = append(lines, "host: "+host)
	lines = append(lines, "agent: "+r.UserAgent())
	lines = append(lines, "latency: "+time.Since(start).String())
	_, _ = w.Write([]byte(strings.Join(lines, "\n") + "\n")) // This fails only when the client has gone.
}
