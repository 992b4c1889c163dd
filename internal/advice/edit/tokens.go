package edit

import (
	"go/scanner"
	"go/token"
	"slices"
)

// SameTokens reports whether two pieces of code differ in nothing but the space between their tokens.
func SameTokens(a, b string) bool { return slices.Equal(tokensOf(a), tokensOf(b)) }

func tokensOf(text string) (tokens []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, scanner.ScanComments)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		tokens = append(tokens, kind.String()+literal)
	}
	return tokens
}
