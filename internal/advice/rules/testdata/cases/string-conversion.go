package cases

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

func IsLocal(data []byte) bool { return strings.HasSuffix(string(data), "Local") }

func Intern(names map[string]int, data []byte) int {
	key := string(data)
	if id, ok := names[key]; ok {
		return id
	}
	names[key] = len(key)
	return -1
}

func Written(s string, data []byte) (int, string) {
	var buf bytes.Buffer
	buf.WriteString(string(data))
	n, _ := buf.Write([]byte(s))
	return n, buf.String()
}

func Runes(s string) (sum rune) {
	for _, r := range []rune(s) {
		sum += r
	}
	return sum
}

func lines(words []string) *strings.Reader { return strings.NewReader(strings.Join(words, "\n")) }

func Total(words []string) (sum int, err error) {
	r := bufio.NewReaderSize(lines(words), 16)
	for {
		line, err := r.ReadString('\n')
		line = strings.TrimSpace(line)
		if err != nil && err != io.EOF {
			return 0, fmt.Errorf("reading: %w", err)
		}
		if key, value, ok := strings.Cut(line, "="); ok && key != "a" {
			n, _ := strconv.Atoi(value)
			sum += n + len(key)
		} else if line == "" || strings.Contains(line[1:], "世") {
			sum += 100
		}
		if err != nil {
			return sum, nil
		}
	}
}

func Matching(words []string) string {
	var out bytes.Buffer
	scanner := bufio.NewScanner(lines(words))
	for scanner.Scan() {
		line := scanner.Text()
		out.WriteByte('.')
		if strings.HasPrefix(line, "a") {
			out.WriteString(strings.ToUpper(line))
		}
	}
	return out.String()
}

var vowels = regexp.MustCompile("[aeiou\uFFFD]+")

type title string

func Matches(s string, data []byte) (bool, []int, bool) {
	return vowels.Match([]byte(title(s))), vowels.FindIndex([]byte(s)), vowels.MatchString(string(data))
}

func MissFound(s string) []byte { return vowels.Find([]byte(s)) }

func ReadBack(s string, data []byte) ([]byte, []byte) {
	first, _ := io.ReadAll(bytes.NewBuffer([]byte(s)))
	second, _ := io.ReadAll(strings.NewReader(string(data)))
	return first, second
}

func MissReaderOfItsOwn(s string) int { return bytes.NewBuffer([]byte(s)).Cap() / 1000 }

func writeTo(w io.Writer, s string) (int, error) { return w.Write([]byte(s)) }

func ToWriter(s string) string {
	var b strings.Builder
	w := bufio.NewWriter(&b)
	w.Write([]byte(s))
	writeTo(w, s)
	w.Flush()
	return b.String()
}

type counter struct{ io.Writer }

func (c counter) WriteString(s string) (int, error) { return c.Write([]byte(s)) }

func MissNextLine(words []string) (n int) {
	r := bufio.NewReaderSize(lines(words), 16)
	first, _ := r.ReadString('\n')
	r.ReadString('\n')
	r.ReadString('\n')
	return strings.Count(first, "a")
}

func MissOverwritten(data []byte) bool {
	before := string(data)
	copy(data, "ab")
	return before == "a"
}

func MissOverwrittenInLoop(data []byte) (n int) {
	before := string(data)
	for i := range data {
		n += strings.Count(before, "a")
		data[i] = 'a'
	}
	return n
}

func scribble(data []byte) string {
	for i := range data {
		data[i] = 'a'
	}
	return "a"
}

func MissOverwrittenByArgument(data []byte) bool {
	return strings.HasPrefix(string(data), scribble(data))
}

func MissBrokenOutOf(data []byte, n int) bool {
	before := string(data)
	for n > 0 {
		if n > 3 {
			scribble(data)
			break
		}
		n--
	}
	return before == "a"
}

func MissBeyondTheEnd(data []byte) bool {
	s := string(data[:len(data)/2])
	return s[:2] == "ab"
}

func MissOwnBytes(s string) string {
	var buf bytes.Buffer
	buf.WriteString(s + s)
	rest := buf.Next(len(s))
	buf.Reset()
	buf.WriteString("x" + string(rest))
	return buf.String()
}

type meter struct{ bytes int }

func (m *meter) Write(data []byte) (int, error) {
	m.bytes += len(data)
	return len(data), nil
}

func (m *meter) WriteString(s string) (int, error) { return missPartOfWriteString(m, s) }

func missPartOfWriteString(m *meter, s string) (int, error) { return m.Write([]byte(s)) }

func missVariadicWrite(w interface{ Write(...[]byte) (int, error) }, s string) { w.Write([]byte(s)) }

func MissWriterIsSwapped(s string) (string, string) {
	var first, second bytes.Buffer
	var w io.ReadWriter = &first
	next := func() string { w = &second; return s }
	w.Write([]byte(next()))
	return first.String(), second.String()
}

func MissWriterAndTextMayPanic(lines []string, n int) string {
	var b strings.Builder
	writers := []io.Writer{&b}
	writers[n].Write([]byte(lines[1]))
	return b.String()
}

func MissPatternAndTextMayPanic(lines []string, n int) bool {
	patterns := []*regexp.Regexp{regexp.MustCompile("a+")}
	return patterns[n].Match([]byte(lines[1]))
}

func MissBytesAndPrefixMayPanic(lines [][]byte, prefixes []string) bool {
	return strings.HasPrefix(string(lines[1]), prefixes[2])
}

type cursor struct{ rest []byte }

func (c *cursor) skip() string {
	c.rest = nil
	return "a"
}

func BytesReplacedBeside(data []byte) bool {
	c := &cursor{data}
	return strings.HasPrefix(string(c.rest), c.skip())
}
