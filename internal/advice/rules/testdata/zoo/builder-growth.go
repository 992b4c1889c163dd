package zoo

import "strings"

func hexOf(data []byte) string {
	var b strings.Builder // want
	for _, c := range data {
		b.WriteByte("0123456789abcdef"[c>>4])
		b.WriteByte("0123456789abcdef"[c&15])
	}
	return b.String()
}

func reversed(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for i := range len(s) {
		b.WriteByte(s[len(s)-1-i])
	}
	return b.String()
}
