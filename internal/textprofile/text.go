// Package textprofile reads the profiles that come as text: goroutine dumps, the
// debug=1 form of Go's profiles, and folded stacks. People paste these and cut
// them out of logs, so the parsers look past titles, prefixes and blank lines,
// and report any data that they have to leave out.
package textprofile

import (
	"errors"
	"io"
	"iter"
	"strings"

	"example.com/hotpath/internal/profile"
)

// ErrUnknownFormat is the error for text that is in none of the formats.
var ErrUnknownFormat = errors.New("not a profile in any known text format")

// A LegacyError says that the text is a profile in one of pprof's legacy
// formats, which are for pprof's own parser.
type LegacyError struct {
	Text string // the profile, without what stood above it
}

func (*LegacyError) Error() string { return "a profile in one of pprof's legacy formats" }

// Parse reads a profile in any of the formats, which it tells by content.
func Parse(r io.Reader) (*profile.Profile, error) {
	text, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	return ParseText(text)
}

// ParseText is Parse for what ReadText has returned.
func ParseText(text string) (*profile.Profile, error) {
	// The first heading decides. Folded stacks have none.
	rest := text
	for number, line := range numberLines(text, 1) {
		if field := dumpField(line); field != "" {
			return parseDump(jsonLines(text, field))
		}
		if _, ok := parseGoroutineHeader(line); ok {
			return parseDump(numberLines(text, 1))
		}
		if key := quotedDumpKey(line); key != "" {
			return parseDump(quotedLines(text, key))
		}
		heading, isGo := parseHeading(line)
		if isGo && hasNamedFrames(rest) {
			return parseRecords(heading, numberLines(rest, number))
		}
		if isGo {
			return nil, &LegacyError{rest[len(heading.prefix):]}
		}
		if isLegacyHeading(strings.TrimLeft(line, blanks)) {
			return nil, &LegacyError{strings.TrimLeft(rest, blanks)}
		}
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return parseFolded(numberLines(text, 1))
}

// isLegacyHeading reports whether line begins a profile of C++ or Java.
func isLegacyHeading(line string) bool {
	for _, start := range [...]string{"heap profile:", "--- contentionz ", "--- heapz ", "--- threadz ", "--- Thread "} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

// lines yields lines of text with their numbers in the input. Space is trimmed
// from the end of a line, and not from its start.
type lines = iter.Seq2[int, string]

func numberLines(text string, first int) lines {
	return func(yield func(int, string) bool) {
		number := first
		for line := range strings.Lines(text) {
			if !yield(number, trimEnd(line)) {
				return
			}
			number++
		}
	}
}
