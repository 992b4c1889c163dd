package zoo

import "strings"

func dashed(s string) string {
	var b strings.Builder
	for _, r := range s { // want
		if r == ' ' {
			b.WriteByte('-')
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func dashedIfNeeded(s string) string {
	if !strings.Contains(s, " ") {
		return s
	}
	var out []byte
	for i := range len(s) {
		if s[i] != ' ' {
			out = append(out, s[i])
		}
	}
	return string(out)
}

func shifted(s string) string {
	var b strings.Builder
	for _, r := range s {
		b.WriteRune(r + 1)
	}
	return b.String()
}
