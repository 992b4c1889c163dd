package picture

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis = "…"

	// maxStringBytes bounds the text of one DOT string. Graphviz refuses strings
	// over 16 KB, and escaping can grow text by a factor of 3.
	maxStringBytes = 5000

	legendLineBytes = 400
	legendMaxLines  = 64
)

// A textRoom says how much text a label and a tooltip may hold.
type textRoom struct {
	lines, lineBytes, tooltipBytes int
}

// roomInDOT keeps all that Graphviz can take, as programs read DOT too.
func roomInDOT() textRoom {
	return textRoom{lines: 256, lineBytes: 1000, tooltipBytes: maxStringBytes}
}

// roomInPicture keeps one box from dwarfing the rest of the picture.
func roomInPicture() textRoom {
	return textRoom{lines: 12, lineBytes: 64, tooltipBytes: 2000}
}

// fit returns printable lines that fit in r. Lines are dropped from the
// middle, since a label starts with a name and ends with its values.
func (r textRoom) fit(lines []string) []string {
	if len(lines) > r.lines {
		tail := r.lines / 2
		lines = slices.Concat(lines[:r.lines-tail-1], []string{ellipsis}, lines[len(lines)-tail:])
	}
	limit, total := r.lineBytes, 0
	fitted := make([]string, len(lines))
	for i, line := range lines {
		fitted[i] = printable(line, limit)
		total += len(fitted[i])
	}
	if total > maxStringBytes {
		for i, line := range fitted {
			fitted[i] = shorten(line, maxStringBytes/len(lines))
		}
	}
	return fitted
}

// legendLines is like fit, but lets a newline start a new line: a legend holds
// a profile's comments, which are prose.
func legendLines(legend []string) []string {
	if len(legend) == 0 {
		return nil
	}
	lines := strings.Split(strings.Join(legend, "\n"), "\n")
	return textRoom{lines: legendMaxLines, lineBytes: legendLineBytes}.fit(lines)
}

// printable returns s as valid UTF-8 of at most limit bytes, with what cannot
// be seen, or may not appear in XML, spelled as in a Go string.
func printable(s string, limit int) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnprintable) {
		return shorten(s, limit)
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if isUnprintable(r) || r == utf8.RuneError && size == 1 {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		} else {
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return shorten(b.String(), limit)
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) }

// shorten cuts the middle out of s, which is valid UTF-8, to leave at most
// limit bytes. Both ends of a name say more than its type arguments do.
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	keep := limit - len(ellipsis)
	head, tail := keep-keep/3, len(s)-keep/3
	for !utf8.RuneStart(s[head]) {
		head--
	}
	for tail < len(s) && !utf8.RuneStart(s[tail]) {
		tail++
	}
	return s[:head] + ellipsis + s[tail:]
}
