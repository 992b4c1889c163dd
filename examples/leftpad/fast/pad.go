package main

import (
	"strings"
	"unicode/utf8"
)

// leftPad puts fill before s until it is length characters long.
func leftPad(s string, length int, fill rune) string {
	have := utf8.RuneCountInString(s)
	if have >= length {
		return s
	}
	first := string(fill)
	padBytes := (length - have) * len(first)

	// strings.Repeat(first, n) + s is nearly as good, but allocates twice.
	var padded strings.Builder
	padded.Grow(padBytes + len(s))
	padded.WriteString(first)
	for padded.Len() < padBytes { // Each round doubles the padding.
		padded.WriteString(padded.String()[:min(padded.Len(), padBytes-padded.Len())])
	}
	padded.WriteString(s)
	return padded.String()
}
