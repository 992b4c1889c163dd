package zoo

import "net/http"

func markPlain(h http.Header) {
	h.Set("Content-Type", "text/plain") // want
}

func markLength(h http.Header, length string) { h.Set("Content-Length", length) } // want

func markAny(h http.Header, key string) { h.Set(key, "1") }
