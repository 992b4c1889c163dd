package logtext

import (
	"iter"
	"strconv"
	"strings"
)

// A shape is the beginning of a prefix, with one space for each gap and "0" for
// each word that has a digit or is a level or a part of a date, as those may differ from line to line:
//
//	[pod/web-1/app]  10:11:00.5 INFO    is    [pod/0/app] 0:0:0 0
//
// Shapes form a tree, with a branch for each token.
type shape struct {
	parent *shape
	token  string
	next   []*shape

	isStart  bool // it is all that stands before a starting line
	isShared bool // a further line has it too
	isPrefix bool // it is the longest that a starting line shares
}

// learnPrefixes returns the tree of what stands before the lines, or nil. A starting
// line may have more than the rest, as a logger marks only the first line of a message.
func learnPrefixes(lines Lines, f *Format) *shape {
	root := new(shape)
	var starts []*shape
	var previous *shape
	for _, line := range lines {
		if previous != nil && !previous.isShared { // a text may have no line that is surely its body
			for s := range root.walk(line, f.Split, false) {
				s.isShared = s.isShared || s == previous
			}
		}
		previous = nil
		if at, ok := f.start(line); ok {
			for previous = range root.walk(line[:at], f.Split, true) {
				continue
			}
			if previous != nil && !previous.isStart {
				previous.isStart, starts = true, append(starts, previous)
			}
		}
	}
	unshared := starts
	for _, line := range lines {
		for len(unshared) > 0 && unshared[0].isShared {
			unshared = unshared[1:]
		}
		if len(unshared) == 0 {
			break
		}
		if f.IsBody(line) {
			for s := range root.walk(line, f.Split, false) {
				s.isShared = s.isShared || s.isStart || s.token == " "
			}
		}
	}
	var found *shape
	for _, s := range starts {
		for s != root && !s.isShared {
			s = s.parent
		}
		if s != root {
			s.isPrefix, found = true, root
		}
	}
	return found
}

// walk yields each longer shape that line has, and where in line that ends. Of a
// gap it takes one byte, since the rest may be the text's own.
func (s *shape) walk(line string, split Split, add bool) iter.Seq2[*shape, int] {
	const longestPrefix = 512

	return func(yield func(*shape, int) bool) {
		s, at := s, 0
		for at < min(len(line), longestPrefix) {
			token, varies := nextToken(line[at:])
			end := at + len(token)
			at = end
			switch {
			case varies, isWordByte(token[0]) && split.ignores(token):
				token = "0"
			case !isGap(token[0]):
			case s.parent == nil || s.token == "[" || strings.HasPrefix(line[at:], "]"): // it aligns a word
				continue
			default:
				token, end = " ", end-len(token)+1
			}
			if s = s.branch(token, add); s == nil || !yield(s, end) {
				return
			}
		}
		if s = s.branch(" ", false); s != nil && !add { // an empty line has lost the gap after its prefix
			yield(s, at)
		}
	}
}

func (s *shape) branch(token string, add bool) *shape {
	const mostBranches = 1000 // which keeps the time in step with the input

	for _, next := range s.next {
		if next.token == token {
			return next
		}
	}
	if !add || len(s.next) == mostBranches {
		return nil
	}
	s.next = append(s.next, &shape{parent: s, token: token})
	return s.next[len(s.next)-1]
}

// records splits each line after the longest prefix that it has.
func (s *shape) records(lines Lines, f *Format) iter.Seq[record] {
	return func(yield func(record) bool) {
		var p prefix
		var fields []field
		for number, line := range lines {
			if !p.fits(line) {
				p = s.prefixOf(line, f.Split, p.spans[:0])
			}
			fields = fields[:0]
			for i, span := range p.spans {
				fields = append(fields, field{strconv.Itoa(i), line[span.start:span.end]})
			}
			text := line[len(p.text):]
			if p.shape != nil {
				text = strings.ReplaceAll(text, "#011", "\t") // syslog writes control characters in octal
			}
			_, isStart := f.start(text)
			if !yield(record{number, text, p.shape, fields, isStart, f.IsBody(text)}) {
				return
			}
		}
	}
}

// A prefix is what the log has put before one line.
type prefix struct {
	text  string
	shape *shape
	spans []span // of the words that the shape hides
}

type span struct{ start, end int }

func (s *shape) prefixOf(line string, split Split, spans []span) (p prefix) {
	for longer, end := range s.walk(line, split, false) {
		if longer.isPrefix {
			p.shape, p.text = longer, line[:end]
		}
	}
	p.spans = appendSpans(spans, p.text)
	return p
}

// fits reports whether line has the same prefix but for its digits, and can have no
// longer one. Most lines do, which spares them the walk.
func (p *prefix) fits(line string) bool {
	if p.shape == nil || len(p.shape.next) > 0 || len(line) < len(p.text) || isWordByte(p.text[len(p.text)-1]) {
		return false
	}
	for i, c := range []byte(p.text) {
		if c != line[i] && (!isDigit(c) || !isDigit(line[i])) {
			return false
		}
	}
	return p.shape.token != " " || isGap(p.text[len(p.text)-1]) // an empty line has lost its gap
}

func appendSpans(spans []span, prefix string) []span {
	for start, end := 0, 0; start < len(prefix); start = end {
		token, varies := nextToken(prefix[start:])
		end += len(token)
		if !varies {
			continue
		}
		for end+1 < len(prefix) && strings.IndexByte(":/,", prefix[end]) >= 0 && isDigit(prefix[end+1]) { // a time is one field
			token, _ = nextToken(prefix[end+1:])
			end += 1 + len(token)
		}
		spans = append(spans, span{start, end})
	}
	return spans
}

// nextToken returns the word, the gap or the one other byte with which s begins.
func nextToken(s string) (token string, varies bool) {
	n := 0
	for ; n < len(s) && isWordByte(s[n]); n++ {
		varies = varies || isDigit(s[n])
	}
	for n < len(s) && isGap(s[0]) && isGap(s[n]) {
		n++
	}
	return s[:max(n, 1)], varies || isCalendarWord(s[:n])
}

const digits = "0123456789"

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isGap(c byte) bool    { return c == ' ' || c == '\t' }

func isWordByte(c byte) bool {
	return isDigit(c) || isLetter(c) || c == '-' || c == '_' || c == '.'
}
