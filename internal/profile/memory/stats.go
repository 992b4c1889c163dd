package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Stats are a part of runtime.MemStats, under the same names.
type Stats struct {
	Sys, HeapAlloc, HeapSys, HeapReleased, StackSys int64
	TotalAlloc, Mallocs, NumGC, NumForcedGC         int64
	NextGC                                          int64 // 0 if the text lacks it
	// PauseEnd is a ring with the end of each recent collection, in Unix nanoseconds.
	PauseEnd []int64
}

// ErrNoStats is the error for text that does not end with the runtime's statistics.
var ErrNoStats = errors.New("the text has no runtime.MemStats")

// ReadStats reads the statistics at the end of a heap profile in the debug=1 form.
// Of the profile, which may be huge, it keeps nothing.
func ReadStats(r io.Reader) (*Stats, error) {
	const longestStats = 16 << 10 // two rings of 256 numbers, and a few lines

	end, err := tail(r, longestStats)
	if err != nil {
		return nil, err
	}
	start := bytes.LastIndex(end, []byte("# runtime.MemStats"))
	if start < 0 {
		return nil, ErrNoStats
	}
	fields := map[string]string{}
	for line := range strings.Lines(string(end[start:])) {
		if name, value, found := strings.Cut(line, " = "); found && strings.HasSuffix(value, "\n") { // or it was cut short
			fields[strings.TrimPrefix(name, "# ")] = value
		}
	}
	numbers := func(name string) []int64 {
		list, ok := parseNumbers(fields[name])
		if !ok {
			err = fmt.Errorf("%w with a valid %s", ErrNoStats, name)
			return []int64{0}
		}
		return list
	}
	number := func(name string) int64 { return numbers(name)[0] }
	s := &Stats{
		Sys: number("Sys"), HeapAlloc: number("HeapAlloc"), HeapSys: number("HeapSys"), HeapReleased: number("HeapReleased"),
		StackSys:   slices.Max(numbers("Stack")), // "in use / mapped"
		TotalAlloc: number("TotalAlloc"), Mallocs: number("Mallocs"),
		NumGC: number("NumGC"), NumForcedGC: number("NumForcedGC"),
		PauseEnd: numbers("PauseEnd"),
	}
	if err != nil {
		return nil, err
	}
	if goal, ok := parseNumbers(fields["NextGC"]); ok { // with GOGC=off it is too large to read
		s.NextGC = goal[0]
	}
	if size := max(s.Sys, s.HeapAlloc, s.HeapSys, s.HeapReleased, s.StackSys); size > mostBytes {
		return nil, fmt.Errorf("%w that can be true: it gives a size of %d bytes", ErrNoStats, size)
	}
	return s, nil
}

// mostBytes is more than any process has, and little enough to be added up.
const mostBytes = 1 << 56

// tail reads r to its end, and returns at least the last size bytes.
func tail(r io.Reader, size int) ([]byte, error) {
	buffer, used := make([]byte, 4*size), 0
	for {
		n, err := r.Read(buffer[used:])
		used += n
		if errors.Is(err, io.EOF) {
			return buffer[:used], nil
		} else if err != nil {
			return nil, err
		}
		if used > len(buffer)-size {
			used = copy(buffer, buffer[used-size:used])
		}
	}
}

// parseNumbers reads "1", "1 / 2" or "[1 2 3]".
func parseNumbers(text string) (numbers []int64, ok bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" /[]\r\n", r) }) {
		n, err := strconv.ParseUint(word, 10, 63)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int64(n))
	}
	return numbers, len(numbers) > 0
}

// Collection returns when collection number n ended, counting from 1, if the runtime still knows.
func (s *Stats) Collection(n int64) (end time.Time, known bool) {
	ring := int64(len(s.PauseEnd))
	if n < 1 || n > s.NumGC || n <= s.NumGC-ring {
		return time.Time{}, false
	}
	return time.Unix(0, s.PauseEnd[(n-1)%ring]), true
}

// Follows reports whether s can be a later reading of the process that gave earlier.
// A new process may well have higher counts, but its collections end at other times.
func (s *Stats) Follows(earlier *Stats) bool {
	if s.TotalAlloc < earlier.TotalAlloc || s.Mallocs < earlier.Mallocs ||
		s.NumGC < earlier.NumGC || s.NumForcedGC < earlier.NumForcedGC {
		return false
	}
	then, _ := earlier.Collection(earlier.NumGC)
	now, known := s.Collection(earlier.NumGC)
	return !known || now.Equal(then)
}
