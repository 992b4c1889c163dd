// Package logtext takes a log's wrapping off the text that a program printed:
// a prefix on each line, quotation marks as in JSON, or layers of both. It knows
// no log by name. A format points out the line with which it starts, and what
// surrounds that line is taken off the others too.
// In a prefix, words with digits and levels may vary. So may any word, if the text
// is whole only when it is read as one source.
package logtext

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Lines yields lines with their numbers in the input. Space is trimmed from the
// end of a line, and not from its start.
type Lines = iter.Seq2[int, string]

// A Text is the input, or the lines of it that one source wrote.
type Text struct {
	text    string
	numbers []int32 // of each line in the input; nil if this is the input
}

// NewText takes what Plain has returned.
func NewText(text string) Text { return Text{text: text} }

// Lines has the type Lines.
func (t Text) Lines(yield func(int, string) bool) {
	i := 0
	for line := range strings.Lines(t.text) {
		number := i + 1
		if t.numbers != nil {
			number = int(t.numbers[i])
		}
		i++
		if !yield(number, trimEnd(line)) {
			return
		}
	}
}

// linesWith yields the lines that have a clue, clue by clue. It is much faster
// than looking at each line.
func (t Text) linesWith(clues []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, clue := range clues {
			for rest := t.text; ; {
				at := strings.Index(rest, clue)
				if at < 0 {
					break
				}
				var line string
				line, rest, _ = strings.Cut(rest[strings.LastIndexByte(rest[:at], '\n')+1:], "\n")
				if !ContainsAny(line, clues[:i]...) && !yield(trimEnd(line)) {
					return
				}
			}
		}
	}
}

// ContainsAny reports whether a line has one of the clues.
func ContainsAny(line string, clues ...string) bool {
	return slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(line, clue) })
}

func trimEnd(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) }

// A Format tells its lines from a log's other lines, whatever stands before them.
type Format struct {
	// Clues spare most lines a closer look: each starting line contains one.
	Clues []string
	// Start reports whether line starts the text or a part of it, and at which byte.
	Start func(line string) (at int, ok bool)
	// IsBody reports whether line is surely a further line. It need not know them all.
	IsBody func(line string) bool
	Split  Split
}

// A Split says which words of the wrapping tell one source from another. The log
// alone cannot show that, but a wrong choice leaves a format's text in pieces.
type Split int

// The ways to split a log.
const (
	ByName         Split = iota // any word but a time, a counter or a level
	ByNameAndLevel              // a level too, which keeps other messages out of the text
	Never                       // all is of one source, whose words change from line to line
)

// ignores reports whether word may change between the lines of one source.
func (s Split) ignores(word string) bool {
	return s == Never || s == ByName && IsLevel(word)
}

func (f *Format) start(line string) (at int, ok bool) {
	if !ContainsAny(line, f.Clues...) {
		return 0, false
	}
	return f.Start(line)
}

// A Log is text without its wrapping.
type Log struct {
	// Sources has the lines of each pod, process or stream that has a starting line.
	Sources []Text
	// Others has the lines of the rest. Body lines among them have lost their start.
	Others []Text
	// CutLine is the number of the first line that ends within the quoted text, or 0.
	CutLine   int
	IsWrapped bool
}

// Unwrap finds the text of a format in a log. Plain text is not copied.
func Unwrap(text Text, f Format) Log {
	var log Log
	log.unwrap(text, &f, 0)
	return log
}

// maxLayers keeps the time in step with the input.
const maxLayers = 8

func (log *Log) unwrap(text Text, f *Format, layer int) {
	hasStart, hasPrefix := false, false
	for line := range text.linesWith(f.Clues) {
		if at, ok := f.Start(line); ok {
			hasStart, hasPrefix = true, hasPrefix || at > 0
		} else if key, ok := f.quotedStart(line, maxLayers-layer); ok {
			log.IsWrapped = true
			for _, source := range bySource(log.unquote(text.Lines, f, key), f.Split) {
				log.unwrap(source.whole(), f, layer+1)
			}
			return
		}
	}
	var found *shape
	if hasPrefix {
		found = learnPrefixes(text.Lines, f)
	}
	switch {
	case !hasStart:
		log.Others = append(log.Others, text)
	case found == nil:
		log.Sources = append(log.Sources, text)
	default:
		log.IsWrapped = true
		for _, s := range bySource(found.records(text.Lines, f), f.Split) {
			if s.hasStart {
				log.Sources = append(log.Sources, s.whole())
			} else {
				log.Others = append(log.Others, s.whole())
			}
		}
	}
}
