package cases

import (
	"bytes"
	"strings"
)

func Page(title, body string) string {
	var out bytes.Buffer
	page := "<!doctype html>\n"
	page += "<title>" + strings.ToUpper(title) + "</title>\n"
	page += "<p>" + body + "</p>\n"
	out.Write([]byte(page))
	return out.String()
}

func Line(key, value string) string {
	line := key + "="
	line += value
	line = line + ";"
	return line
}

type scribbler struct{ seen string }

func (s *scribbler) Write(p []byte) (int, error) { s.seen += string(p); p[0]++; return len(p), nil }

func Twice(a, b string) string {
	var w scribbler
	text := "<" + a
	text += b + ">"
	for i := 0; i < 2; i++ {
		w.Write([]byte(text))
	}
	return w.seen
}

var word string

func nextWord() string { word += "w"; return "" }

func MissEffects(s string) string {
	word = s
	line := word + ":"
	line += nextWord() + word
	return line
}

func MissReadsItself(s string) string {
	line := s + ":"
	line += line + s
	return line
}
