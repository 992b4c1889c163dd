package cases

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"sort"
	"strconv"
	"unicode/utf8"
)

func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for i := 0; i < len(a); i++ {
		advanceRow(row, a[i], b)
	}
	return row[len(b)]
}

// It relies on a row of zeros.
func advanceRow(row []int, c byte, b string) {
	for j := len(b); j > 0; j-- {
		if b[j-1] == c {
			row[j] += row[j-1] + 1
		}
	}
}

func List(numbers []int, room int) string {
	buf := make([]byte, 0, room)
	for _, n := range numbers {
		buf = strconv.AppendInt(buf, int64(n), 10)
	}
	return string(buf) + strconv.Itoa(cap(buf))
}

func Medians(rows []string) (out string) {
	for _, row := range rows {
		sorted := make([]byte, len(row)+1)
		copy(sorted, row)
		sort.Slice(sorted, func(i, j int) bool { return sorted[i] < sorted[j] })
		out = string(sorted[len(row)/2:])
	}
	return out
}

func Report(words []string) string {
	var buf bytes.Buffer
	for _, word := range words {
		fmt.Fprintf(&buf, "%5s", word)
		addLine(&buf)
	}
	return buf.String() + hex.EncodeToString(buf.Bytes())
}

func addLine(buf *bytes.Buffer) { buf.WriteByte('\n') }

type keeper struct{ kept [][]byte }

func (k *keeper) Write(p []byte) (int, error) { k.kept = append(k.kept, p); return len(p), nil }

func missWrite(w io.Writer, s string) {
	buf := make([]byte, 0, 64)
	w.Write(append(buf, s...))
}

func MissKeptByWriter(a, b string) [][]byte {
	var k keeper
	missWrite(&k, a)
	missWrite(&k, b)
	return k.kept
}

func missLater(s string) func() string {
	buf := make([]byte, len(s))
	copy(buf, s)
	return func() string { return string(buf) }
}

func MissClosure(a, b string) string {
	first, second := missLater(a), missLater(b)
	return first() + second()
}

func MissPreviousPass(rows []string) (same int) {
	var previous []byte
	for _, row := range rows {
		buf := make([]byte, 8)
		copy(buf, row)
		if bytes.Equal(buf, previous) {
			same++
		}
		previous = buf
	}
	return same
}

func MissDeferred(s string) (out string) {
	var buf []byte
	defer func() { out = string(buf) }()
	scratch := make([]byte, len(s))
	copy(scratch, s)
	buf = scratch
	return ""
}

func MissSecondValue(s string) int {
	buf := []byte("ab")
	if len(s) > 2 {
		buf = make([]byte, len(s))
	}
	return copy(buf, s)
}

func missFramed(s string) []byte {
	var buf bytes.Buffer
	buf.WriteString(s)
	return utf8.AppendRune(buf.Bytes(), ';')
}

func MissAppendedTo(a, b string) ([]byte, []byte) { return missFramed(a), missFramed(b) }

func Encoded(words []string) (string, error) {
	buf := new(bytes.Buffer)
	encoder := json.NewEncoder(buf)
	err := encoder.Encode(words)
	return buf.String(), err
}

//go:nosplit
func MissNoSplit(s string) int {
	buf := make([]byte, 8)
	return copy(buf, s)
}

func Lines(rows []string) (size int) {
	for _, row := range rows {
		var line bytes.Buffer
		fmt.Fprintf(&line, "%*s", 10000*len(row), row)
		size += line.Len()
	}
	return size
}

func Sizes(n int) (sum int) {
	for _, size := range []int{n, 1000 * n, 2 * n} {
		sum += Triangle(size)
	}
	return sum
}

func OneLargeInput() int {
	large := []string{string(make([]byte, 1<<19)), ""}
	return len(Report(large)) + len(Medians(large[1:])) + len(List(nil, 1<<19))
}

func Triangle(size int) (sum int) {
	counts := make([]int, size)
	for i := range counts {
		counts[i] += i
		sum += counts[i]
	}
	return sum
}

func missMethodValue(s string) func() string {
	var buf bytes.Buffer
	buf.WriteString(s)
	return buf.String
}

func MissMethodValues(a, b string) string {
	first, second := missMethodValue(a), missMethodValue(b)
	return first() + second()
}

func MissGoroutine(s string) string {
	done := make(chan string)
	func() {
		buf := make([]byte, len(s)+1)
		copy(buf, s)
		go func(text []byte) { done <- string(text) }(buf)
	}()
	return <-done
}

func Grouped(words []string) string {
	var (
		count int
		// The text so far.
		buf  bytes.Buffer
		last string // for the end
	)
	for _, last = range words {
		count++
		buf.WriteString(last)
	}
	return buf.String() + last + strconv.Itoa(count)
}

func FirstOfGroup(s string) int {
	var (
		scratch = make([]byte, 64)
		copied  = copy(scratch, s)
	)
	return copied + int(scratch[1])
}

func MissHeldWhileWaiting(s string) int {
	var buf bytes.Buffer
	buf.WriteString(s)
	size := make(chan int, 1)
	size <- buf.Len()
	return <-size
}

func MissNested(depth int) int {
	scratch := make([]byte, 4096)
	scratch[0] = byte(depth)
	if depth <= 0 {
		return 0
	}
	return int(scratch[0]) + MissNested(depth-1)
}

func missWaitsInIf(done chan int) {
	buf := make([]byte, 1<<20)
	if copy(buf, "a") > 0 {
		<-done
	}
}

type page struct{ title string }

func (p page) heading() string { return p.title }

func (p page) text() string {
	var buf bytes.Buffer
	buf.WriteString(p.heading())
	return buf.String()
}

func InMethod(title string) string { return page{title}.text() }

func SmallRow(a string, extra int) int {
	row := make([]int, len(a)+extra)
	advanceRow(row, 'a', a[:len(a)/2])
	return row[len(a)/2] + cap(row)
}

func SmallList(numbers []int) string {
	buf := make([]byte, 0, len(numbers))
	for _, n := range numbers {
		buf = strconv.AppendInt(buf, int64(n), 10)
	}
	return string(buf) + strconv.Itoa(cap(buf))
}

func SmallBuffer(words []string) string {
	var buf bytes.Buffer
	for _, word := range words {
		buf.WriteString(word)
		addLine(&buf)
	}
	return buf.String()
}

func SmallButEscaping(words []string) string {
	var buf bytes.Buffer
	fmt.Fprint(&buf, words)
	return buf.String()
}

func SmallStack(s string) (deepest int) {
	var open []byte
	for i := 0; i < len(s); i++ {
		open = append(open, s[i])
		deepest += len(open) + int(open[0])
	}
	return deepest
}

func SmallQueue(numbers []int) (sum int) {
	for _, n := range numbers {
		work := append([]int(nil), numbers...)
		for len(work) > 0 {
			next := work[0]
			work = work[1:]
			if sum += next; next == n && !isAmong(work, n+1) && len(work) < 3 && sum%7 != 0 {
				work = append(work, n+1)
			}
		}
	}
	return sum
}

func isAmong(list []int, n int) bool {
	for _, other := range list {
		if other == n {
			return true
		}
	}
	return false
}

func EachPass(words []string) (sum int) {
	for _, word := range words {
		var open []byte
		for i := 0; i < len(word); i++ {
			if len(open) > 0 && open[len(open)-1] == word[i] {
				open = open[:len(open)-1]
			} else {
				open = append(open, word[i])
			}
		}
		sum += len(open)
	}
	return sum
}

func EachPassCopy(numbers []int) (sum int) {
	for i := range numbers {
		sorted := append([]int{}, numbers[i:]...)
		sort.Ints(sorted)
		sum += sorted[len(sorted)/2]
	}
	return sum
}

func MissEachPassBeyond(words []string) (last string) {
	for _, word := range words {
		var text []byte
		text = append(text, word...)
		text = text[:len(text)+1]
		last = string(text)
	}
	return last
}

func MissEachPassNamesake(words []string) int {
	text := []byte("kept")
	for _, word := range words {
		var text []byte
		text = append(text, word...)
		words[0] = string(text)
	}
	return len(text)
}

func MissEachPassReplaced(numbers []int) (sum int) {
	for _, n := range numbers {
		var list []int
		list = append(list, n+1)
		list = longer(list, numbers)
		sum += list[0]
	}
	return sum
}

func longer(list, other []int) []int {
	if len(list) < len(other) {
		return other
	}
	return []int{list[0]}
}

func MissEachPassNil(words []string) (empty int) {
	for _, word := range words {
		var text []byte
		text = append(text, word...)
		if isNil(text) {
			empty++
		}
	}
	return empty
}

func isNil(text []byte) bool { return text == nil }

func MissSmallElement(numbers []int) int {
	var list []int
	list = append(list, 1)
	first := &list[0]
	list = append(list, numbers...)
	*first = 2
	return list[0]
}

func MissSmallNil(s string) bool {
	var open []byte
	open = append(open, s...)
	return open == nil
}

func MissSmallForks(s string) int {
	var stem []int
	left, right := append(stem, 1), append(stem, len(s))
	return left[0] + right[0]
}

func ScratchLocal(numbers []int) (sum int) {
	size := len(numbers)
	seen, rest := make([]int, size, size), 0
	partial := make([]int, 0, size)
	for i, n := range numbers {
		seen[i] += n
		partial = append(partial, seen[i]+rest)
	}
	for _, n := range partial {
		sum = 3*sum + n
	}
	return sum
}

func ScratchOfAnySize(n int) int {
	counts := make([]int, n)
	for i := range counts {
		counts[i] += i
	}
	return len(counts) + cap(counts)
}

type tally struct {
	count int
	last  [2]int
}

func (t *tally) add(n int) {
	copy(t.last[:], t.last[1:])
	t.count, t.last[1] = t.count+1, n
}

type census struct{ tallies []tally }

func (c *census) take(numbers []int) {
	for i, n := range numbers {
		c.tallies[i/2].add(n)
	}
}

func ScratchInStruct(numbers []int) (sum int) {
	c := &census{tallies: make([]tally, len(numbers))}
	c.take(numbers)
	for _, t := range c.tallies {
		sum += t.count * t.last[0]
	}
	return sum
}

type mark struct{ at int }

var lastMark *mark

func (m *mark) remember(at int) { m.at, lastMark = at, m }

func MissScratchElementIsKept(numbers []int) int {
	marks := make([]mark, len(numbers))
	for i, n := range numbers {
		marks[i].remember(n)
	}
	return len(marks)
}

type ledger struct{ entries []int }

var lastLedger func() int

func (l *ledger) first() int { return l.entries[0] }

func MissScratchStructIsKept(numbers []int) int {
	l := &ledger{entries: make([]int, len(numbers)+1)}
	l.entries[0], lastLedger = 1, l.first
	return lastLedger()
}

func ScratchOfAnyCapacity(n int) int {
	list := make([]int, 0, n)
	list = append(list, n)
	return list[0]
}

func MissScratchAfterEffect(n int, marks []int) int {
	var (
		marked = copy(marks, []int{7})
		counts = make([]int, n)
	)
	return marked + len(counts)
}

func MissCloneByAnotherName(data []byte) (n int) {
	clone := bytes.Clone
	for range data {
		list := clone(data)
		n += len(list)
	}
	return n
}

type extent struct{ n int }

func MissSmallSizeFromLiteral(n int) int {
	buf := make([]int, extent{n}.n+1)
	buf[0] = n
	return len(buf)
}
