package cases

import "net/http"

func Plain(value string) http.Header {
	h := http.Header{}
	h.Set("content-type", "text/plain")
	h.Add("x-request-id", value)
	return h
}

func Accepted(value string) ([]string, string) {
	h := http.Header{"Accept": {value}, "Etag": {value}}
	accepted := h.Values("Accept")
	return accepted, h.Get("ETag")
}

func MissCanonical(value string) string { return http.Header{"Accept": {value}}.Get("Accept") }

func MissLiteralInIf(value string) bool {
	if (http.Header{"Accept": {value}}).Values("Accept") != nil {
		return true
	}
	return false
}
