package term

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out, as Go would in a string, whatever in text a terminal could
// take as a command, a line break or a change of writing direction.
func Escape(text string) string { return escape(text, "") }

// EscapeLines is Escape for text that has lines and tabs of its own.
func EscapeLines(text string) string { return escape(text, "\n\t") }

func escape(text, allowed string) string {
	unsafe := func(r rune) bool {
		if ' ' <= r && r <= '~' {
			return false
		}
		return r == utf8.RuneError ||
			(unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(allowed, r)
	}
	var escaped strings.Builder
	for {
		i := strings.IndexFunc(text, unsafe)
		if i < 0 {
			break
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		quoted := strconv.Quote(text[i : i+size])
		escaped.WriteString(text[:i])
		escaped.WriteString(quoted[1 : len(quoted)-1])
		text = text[i+size:]
	}
	if escaped.Len() == 0 {
		return text
	}
	return escaped.String() + text
}

// Guard returns a writer that applies EscapeLines if w is a terminal.
func Guard(w io.Writer) io.Writer {
	if !IsTerminal(w) {
		return w
	}
	return &guard{w: w}
}

type guard struct {
	w       io.Writer
	partial string // the first bytes of a character that the next write completes
}

func (g *guard) Write(p []byte) (int, error) {
	text := g.partial + string(p)
	whole := len(text)
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRuneInString(text[i:]) {
				whole = i
			}
			break
		}
	}
	g.partial = text[whole:]
	if _, err := fmt.Fprint(g.w, EscapeLines(text[:whole])); err != nil {
		return 0, err
	}
	return len(p), nil
}
