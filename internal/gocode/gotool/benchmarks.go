package gotool

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// HasBenchmarks tells that without a build.
func (p Package) HasBenchmarks() bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), p.DeclaresBenchmark)
}

// DeclaresBenchmark reports whether a test file has one. A file that is amiss may,
// and the build has the better words for it.
func (p Package) DeclaresBenchmark(name string) bool {
	text, err := p.ReadFile(name)
	if err != nil || !bytes.Contains(text, []byte("Benchmark")) {
		return err != nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
	return err != nil || slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		function, ok := decl.(*ast.FuncDecl)
		return ok && function.Recv == nil && isBenchmark(function.Name.Name)
	})
}

// isBenchmark tells the name of one from a word such as "Benchmarking", by go test's rule.
func isBenchmark(name string) bool {
	rest, ok := strings.CutPrefix(name, "Benchmark")
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}
