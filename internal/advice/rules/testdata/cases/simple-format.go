package cases

import (
	"bytes"
	"fmt"
	"strings"
)

type level int

func (l level) String() string { return "level" }

type name string

func Describe(s string, n int, u uint8, ok bool) string {
	return fmt.Sprintf("%s=%d %v %x %t %q 100%%", name(s), n, u, n, ok, s)
}

func Numbers(f float64, g float32) string {
	return fmt.Sprintf("%v %g %f %.2f %e %.3g|%v %.1f", f, f, f, f, f, f, g, g)
}

func Signs(r rune, b byte, data []byte, n int) string {
	return fmt.Sprintf("%c%c %s %d %b %o", r, b, data, level(n), n, int8(n))[1:]
}

func Printed(s string, n, m int) string { return fmt.Sprint(s, n, m, s) + fmt.Sprintln(s, n) }

func Written(words []string) string {
	var b strings.Builder
	for i, word := range words {
		fmt.Fprintf(&b, "%d:%s\n", i, word)
		fmt.Fprintf(&b, "%d%d", b.Len(), b.Len())
	}
	return b.String()
}

func Shadowed(strconv int) string { return fmt.Sprintf("#%d", strconv) }

var current = "a"

func advance() string { current += "a"; return "" }

func MissOrder() string {
	current = "a"
	return fmt.Sprintf("%s!", current) + advance()
}

func MissStringer(n int) string { return fmt.Sprintf("%v %s", level(n), level(n)) }

func MissWidth(n int) string { return fmt.Sprintf("%03d", n) }

func MissWriter(s string) int {
	var w countingWriter
	fmt.Fprintf(&w, "%s%s", s, s)
	return w.writes
}

type countingWriter struct{ writes int }

func (w *countingWriter) Write(p []byte) (int, error) { w.writes++; return len(p), nil }

func MissTwoPanics(words []string, numbers []int) string {
	return fmt.Sprintf("%s:%d", words[1], numbers[2])
}

const idFormat = "id-%d"

func NamedFormat(n int) string { return fmt.Sprintf(idFormat, n) }

func OwnBytes(s string) string {
	var buf bytes.Buffer
	buf.WriteString(s + "some text")
	body := buf.Bytes()
	buf.Reset()
	fmt.Fprintf(&buf, "<p>%s</p>", string(body))
	return buf.String()
}

func MissCopyOfPart(prefix, line string) string { return fmt.Sprintf("%s%s", prefix, line) }
