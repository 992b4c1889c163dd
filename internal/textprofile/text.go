// Package textprofile reads the profiles that come as text: goroutine dumps, the
// debug=1 form of Go's profiles, and folded stacks. People paste these and cut
// them out of logs, so the parsers look past titles, prefixes and blank lines,
// and report any data that they have to leave out.
package textprofile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hotpath/internal/profile"
)

const (
	maxLineLength = 16 << 20
	maxTextLength = 2<<30 - 1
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
	// The first heading decides. Folded stacks have none.
	rest := text
	for number, line := range numberLines(text, 1) {
		if field := dumpField(line); field != "" {
			return parseDump(jsonLines(text, field)), nil
		}
		if _, ok := parseGoroutineHeader(line); ok {
			return parseDump(numberLines(text, 1)), nil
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

// ReadText returns all of r as UTF-8, with "\n" for line ends, plain spaces and
// no colours.
func ReadText(r io.Reader) (string, error) {
	var buffer textBuffer
	if _, err := io.Copy(&buffer, transform.NewReader(r, unicode.BOMOverride(transform.Nop))); err != nil {
		return "", err
	}
	text := strings.ReplaceAll(buffer.text.String(), "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	text = strings.ReplaceAll(text, "\u00a0", " ") // from a web page
	return withoutColours(text), nil
}

// A textBuffer refuses text as soon as it passes a limit.
type textBuffer struct {
	text      strings.Builder
	lineStart int
}

func (b *textBuffer) Write(chunk []byte) (int, error) {
	lineEnd := bytes.IndexAny(chunk, "\r\n")
	if lineEnd < 0 {
		lineEnd = len(chunk)
	}
	if b.text.Len()+lineEnd-b.lineStart > maxLineLength {
		return 0, fmt.Errorf("line %d is longer than %d MiB; check that this is a profile and has kept its line ends",
			strings.Count(b.text.String(), "\n")+1, maxLineLength>>20)
	}
	if len(chunk) > maxTextLength-b.text.Len() {
		return 0, errors.New("the text is longer than 2 GiB; cut it down to the part that holds the profile")
	}
	if lineEnd < len(chunk) {
		b.lineStart = b.text.Len() + bytes.LastIndexAny(chunk, "\r\n") + 1
	}
	b.text.Grow(len(chunk)) // doubles, where Write would grow in many small steps
	return b.text.Write(chunk)
}

// withoutColours removes the escape sequences that coloured logs carry.
func withoutColours(text string) string {
	const escape = "\x1b["
	if !strings.Contains(text, escape) {
		return text
	}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, escape)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		if text = strings.TrimLeft(after, digits+";"); strings.HasPrefix(text, "m") || strings.HasPrefix(text, "K") {
			text = text[1:]
		} else {
			plain.WriteString(escape)
			text = after
		}
	}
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
