package zoo

import (
	"bufio"
	"strings"
)

func hasError(line []byte) bool {
	return strings.Count(strings.ToLower(string(line)), "error") > 0 // want
}

func lookedUp(m map[string]int, key []byte) int { return m[string(key)] }

func compared(a []byte, b string) bool { return string(a) == b }

type record struct{ name string }

func kept(r *record, name []byte) { r.name = string(name) }

func isComment(r *bufio.Reader) bool {
	line, _ := r.ReadString('\n') // want
	return strings.HasPrefix(line, "#")
}

func keptLine(r *record, lines *bufio.Scanner) { r.name = strings.TrimSpace(lines.Text()) }

type lexer struct{ source []byte }

func newLexer(source string) *lexer { return &lexer{source: []byte(source)} }

func (l *lexer) token(r *record, start, end int) { r.name = string(l.source[start:end]) } // want
