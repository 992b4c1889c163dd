package workbench

import (
	"go/doc"
	"go/scanner"
	"go/token"
	"strings"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/term"
)

// A Line is a line of source.
type Line struct {
	Number int     `json:"number"`
	Tokens []Token `json:"tokens,omitempty"`
	Flat   Amount  `json:"flat,omitzero"`
	Cum    Amount  `json:"cum,omitzero"`
}

// A Token is a class, which is "" for plain text, and the text.
type Token [2]string

// highlight returns those lines of a file, which may be nil. Only the function's own have a text.
func highlight(file *srcfile.File, f *profile.Function, numbers []int) []Line {
	const longestLine = 1000
	lines := make([]Line, len(numbers))
	var spans map[int][]tokenSpan
	first, last := 1, 0
	if file != nil && len(numbers) > 0 {
		if first, last = file.Extent(hintOf(f)); last == 0 {
			first, last = 1, len(file.Lines)
		}
		if strings.HasSuffix(file.Path, ".go") {
			spans = scan(file.Lines, numbers[0], numbers[len(numbers)-1])
		}
	}
	for i, number := range numbers {
		line := &lines[i]
		line.Number = number
		if number < first || number > last {
			continue
		}
		text, done := file.Lines[number-1], 0
		add := func(class string, end int) {
			if end > done && done < longestLine {
				line.Tokens = append(line.Tokens, Token{class, term.EscapeLines(clip(text[done:end], longestLine-done))})
			}
			done = end
		}
		for _, span := range spans[number] {
			add("", span.start)
			add(span.class, span.end)
		}
		add("", len(text))
	}
	return lines
}

type tokenSpan struct {
	class      string
	start, end int // in its line
}

// scan finds the tokens that have a class, by line. It must start at the top of
// the file, as a comment or a string may begin above the first line.
func scan(lines []string, first, last int) map[int][]tokenSpan {
	// The scanner drops a carriage return from a literal, which would put its length off.
	text := strings.ReplaceAll(strings.Join(lines, "\n"), "\r", " ")
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	spans := map[int][]tokenSpan{}
	for {
		position, kind, literal := s.Scan()
		at := file.PositionFor(position, false)
		if kind == token.EOF || at.Line > last {
			return spans
		}
		class, start := classOf(kind, literal), at.Column-1
		for part := range strings.SplitSeq(literal, "\n") {
			if class != "" && at.Line >= first {
				spans[at.Line] = append(spans[at.Line], tokenSpan{class, start, start + len(part)})
			}
			at.Line, start = at.Line+1, 0
		}
	}
}

func classOf(kind token.Token, literal string) string {
	switch {
	case kind == token.COMMENT:
		return "comment"
	case kind == token.STRING || kind == token.CHAR:
		return "string"
	case kind == token.IDENT && doc.IsPredeclared(literal):
		return "builtin"
	case kind.IsKeyword():
		return "keyword"
	case kind.IsLiteral() && kind != token.IDENT:
		return "number"
	}
	return ""
}
