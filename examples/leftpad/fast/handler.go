package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"
)

// maxLength bounds the work that one request can ask for.
const maxLength = 4096

type handler struct {
	log   *logger
	stats *statsd
}

type reply struct {
	Str string `json:"str"`
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	h.log.Request(start, r)

	status := answer(w, r)

	elapsed := time.Since(start)
	h.stats.Count("requests", 1)
	h.stats.Timing("latency", elapsed)
	h.log.Reply(r, status, elapsed)
}

// answer writes the reply to r and returns its status.
func answer(w http.ResponseWriter, r *http.Request) int {
	query := r.URL.Query()
	length, fill, err := parsePadding(query.Get("len"), query.Get("chr"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return http.StatusBadRequest
	}
	w.Header().Set("Content-Type", "application/json")
	// This fails only when the client has gone, which leaves nobody to tell.
	_ = json.NewEncoder(w).Encode(reply{Str: leftPad(query.Get("str"), length, fill)})
	return http.StatusOK
}

func parsePadding(lenParam, chrParam string) (length int, fill rune, err error) {
	length, err = strconv.Atoi(lenParam)
	if err != nil || length < 0 || length > maxLength {
		return 0, 0, fmt.Errorf("len must be a whole number from 0 to %d", maxLength)
	}
	if chrParam == "" {
		return length, ' ', nil
	}
	fill, size := utf8.DecodeRuneInString(chrParam)
	if size != len(chrParam) || !utf8.ValidString(chrParam) {
		return 0, 0, errors.New("chr must be one character")
	}
	return length, fill, nil
}
