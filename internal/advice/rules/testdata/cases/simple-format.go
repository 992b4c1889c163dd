package cases

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

type level int

func (l level) String() string { return [...]string{"low", "high"}[l] }

type side bool

func (s side) String() string {
	if s {
		return "left"
	}
	return "right"
}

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

func Clock(h, m int) string { return fmt.Sprintf("%02d:%02d", h, m) }

func Escape(r rune) string { return fmt.Sprintf("%04X", r) }

func Row(w string, n int, f float64) (string, bool) {
	if row := fmt.Sprintf("%-6s|%4d|%+7.2f", w, n, f); len(row) > 20 {
		return row, true
	}
	return "", n > 0 && fmt.Sprintf("%d,%d", n, 7/n) == "1,7"
}

func Digest(data []byte) string { return fmt.Sprintf("%x", md5.Sum(data)) }

func Methods(n int, left bool) string {
	return fmt.Sprintf("%v after %s", side(left), time.Duration(n)*time.Second)
}

func WrongVerb(s string, f float64) string { return fmt.Sprintf("%s:%s", s, f) }

func MissSpaceFlag(n int) string { return fmt.Sprintf("% d", n) }

func MissZeroPaddedFloat(f float64) string { return fmt.Sprintf("%08.2f", f) }

func MissError(s string) string {
	var err error
	return fmt.Sprintf("%s: %v", s, err)
}

func MissShift(n int) string { return fmt.Sprintf("%d", uint8(1)+1<<uint8(n)) }

func OneWrite(s string, n int) (int, int, error) {
	var w countingWriter
	fmt.Fprintf(&w, "%s%s", s, s)
	written, err := fmt.Fprintf(&w, "%s=%d\n", s, n)
	return w.writes, written, err
}

func Buffered(words []string) int {
	var w countingWriter
	out := bufio.NewWriterSize(&w, 16)
	for i, word := range words {
		fmt.Fprintf(out, "%d %q\n", i, word)
	}
	return w.writes*100 + out.Buffered()
}

type report struct{ out bytes.Buffer }

func (r *report) add(words []string, n int) {
	defer func() { recover() }()
	fmt.Fprintf(&r.out, "%d items, ", n)
	fmt.Fprintf(&r.out, "the second is %s.", words[1])
	fmt.Fprintf(&r.out, "%d, %d", n, r.size(n))
}

func (r *report) size(n int) int { return r.out.Len() / n }

func HalfWritten(words []string, n int) string {
	var r report
	r.add(words, n)
	return r.out.String()
}

func AppendEntry(dst []byte, key string, n int) ([]byte, error) {
	dst = append(dst, fmt.Sprintf("%s=%d", key, n)...)
	return append(dst, fmt.Sprintf(" (%#x)", uint(n))...), nil
}

func SharedPrefix(n int) string {
	backing := []byte("id:....")
	key := append(backing[:3], fmt.Sprintf("%d is long", n)...)
	return string(key) + string(backing)
}

func OwnStart(s string) []byte {
	buf := append(make([]byte, 0, 64), s...)
	buf = append(buf[:0], fmt.Sprintf("<%s>", buf)...)
	return buf
}

func Metric(name string, value, rate float64) []byte {
	line := fmt.Sprintf("%s.", name)
	upper := strings.ToUpper(name)
	line += fmt.Sprintf("%s:%g", upper, value)
	if rate < 1 {
		line = fmt.Sprintf("%s|@%s", line, strconv.FormatFloat(rate, 'f', -1, 64))
	}
	return []byte(line)
}

var calls int

func count() int { calls++; return calls }

func join(a int, b string) string { return strconv.Itoa(a) + b }

func CallsInOrder() string {
	calls = 0
	first := fmt.Sprintf("%d %d", count(), count())
	return first + join(count(), fmt.Sprintf("%d %d", count(), count()))
}

func MissReadBesideCall() string {
	calls = 0
	return fmt.Sprintf("%d %d", calls, count())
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

type colour int

func (colour) String() string { return colourName }

var early, colourName = missAtStart(), strings.ToUpper("red")

func missAtStart() string { return fmt.Sprintf("<%v>", colour(0)) }

func Early() string { return early }

func printTo(w io.Writer, s string) (int, error) { return fmt.Fprint(w, s) }

func printSide(w io.Writer, s side) (int, error) { return fmt.Fprint(w, s) }

func AsItIs(s string) string {
	var b strings.Builder
	printTo(&b, s)
	printSide(&b, side(s == ""))
	return b.String()
}
