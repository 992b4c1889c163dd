package cases

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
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

type message struct{ buf []byte }

func (m *message) add(s string) { m.buf = append(m.buf, (s + "\000")...) }

func (m *message) nested(s string) string {
	m.buf = append(m.buf[:0], s...)
	return string(m.buf)
}

func (m *message) missScratch(s string) string {
	buf := m.buf[:0]
	buf = append(buf, "<"+m.nested(s)+">"...)
	return string(buf)
}

func Message(a, b string) string {
	m := message{make([]byte, 0, 64)}
	m.add(a)
	m.add(b)
	return string(m.buf) + m.missScratch(a)
}

func Errors(words []string, n int) string {
	var b strings.Builder
	for i := range words {
		b.WriteString("[" + strconv.Itoa(i) + "]: " + words[i+n%2])
		b.WriteString(strings.Join(words[:i], ", "))
		b.WriteString(fmt.Sprintf("%v", words))
	}
	return b.String()
}

func Stamp(dst []byte, n int) []byte {
	at := time.Unix(int64(n)*1e7, 0).UTC()
	return append(dst, at.Format(time.RFC3339)+" "+strconv.Quote("#")...)
}

func Address(a, b int) string {
	seen := map[string]bool{}
	seen[strconv.Itoa(a)+"."+strconv.Itoa(b)] = true
	return fmt.Sprint(seen)
}

func Query(table string, limit int) string {
	query := "SELECT * FROM " + table
	if limit > 0 {
		query += " LIMIT " + strconv.Itoa(limit)
	}
	if len(query) > 24 {
		return query
	}
	query += ";"
	return query
}

func MissReadTwice(s string, n int) string {
	line := s + ":"
	if n > 0 {
		line += strconv.Itoa(n)
	}
	upper := strings.ToUpper(line)
	line += upper
	return line
}

func MissBadBase(dst []byte, n int) []byte { return append(dst, strconv.FormatInt(7, n)...) }

func MissPlainSum(n int) string { return "#" + strconv.Itoa(n) }

func TwoCopies(s string, n int) ([]byte, []byte) {
	line := s + ":"
	if n > 0 {
		line += strconv.Itoa(n)
	}
	if n > 5 {
		return []byte(line), nil
	}
	return scribbled([]byte(line)), []byte(line)
}

func scribbled(data []byte) []byte { data[0] = '!'; return data }

var prefix = []byte("id:....")[:3]

func MissSharedPrefix(n int) string {
	key := prefix
	key = append(key, strconv.Itoa(n)+" is long"...)
	return string(key) + string(prefix[:7])
}

func Lengths(a, b string) (int, bool) { return 100 - len(a+b), len(a) < len(a+"*"+b) }
