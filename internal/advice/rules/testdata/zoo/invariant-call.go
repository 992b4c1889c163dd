package zoo

import (
	"strconv"
	"strings"
)

func countWith(words []string, suffix string) (n int) {
	for _, word := range words {
		if strings.HasSuffix(word, strings.TrimLeft(suffix, "word,")) { // want
			n++
		}
	}
	return n
}

func challenge(realm string) func(string) string {
	return func(scheme string) string {
		return scheme + strconv.Quote(realm) // want
	}
}

func trimEach(words []string, cut string) (n int) {
	for _, word := range words {
		cut = strings.TrimSpace(cut)
		n += len(strings.TrimLeft(word, cut))
	}
	return n
}

func firstEmpty(words []string, name string) string {
	for _, word := range words {
		if word == "" {
			return strconv.Quote(name)
		}
	}
	return ""
}

type allowance struct{ methods, seen, last []string }

var everyday = allowance{methods: []string{"GET", "HEAD"}, seen: nil, last: make([]string, 2)}

func (a *allowance) latest(method string) string {
	a.last[0] = method
	return strings.Join(a.last, ", ")
}

func (a *allowance) header(method string) (allowed, seen string) {
	a.seen = append(a.seen, method)
	allowed = strings.Join(a.methods, ", ") // want
	return allowed, strings.Join(a.seen, ", ")
}
