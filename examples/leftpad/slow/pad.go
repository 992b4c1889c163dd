package main

import "unicode/utf8"

// leftPad puts fill before s until it is length characters long.
func leftPad(s string, length int, fill rune) string {
	for n := utf8.RuneCountInString(s); n < length; n++ {
		s = string(fill) + s
	}
	return s
}
