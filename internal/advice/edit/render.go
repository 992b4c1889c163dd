package edit

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

// render applies the edits.
func (d *Draft) render() (gotool.Edits, error) {
	files := maps.Clone(d.added)
	edits, _ := d.flatten(d.edits) // Try has seen to it that they fit
	for _, file := range d.Files {
		var edited strings.Builder
		positions, done := d.Fset.File(file.Syntax.FileStart), 0
		for _, e := range edits {
			if d.fileAt(e.start) == file {
				edited.WriteString(string(file.Text[done:positions.Offset(e.start)]) + e.text)
				done = positions.Offset(e.end)
			}
		}
		if edited.Len() == 0 {
			continue
		}
		text, err := d.tidy(file, edited.String()+string(file.Text[done:]))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(file.Path), err)
		}
		files[file.Path] = text
	}
	return files, nil
}

// tidy mends the imports of an edited file and formats it. It keeps its line ends and its byte-order mark.
func (d *Draft) tidy(file *facts.File, edited string) ([]byte, error) {
	const mark = "\ufeff"
	plain := func(text string) string { return strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), mark) }
	windowsEnds := bytes.Count(file.Text, []byte("\r\n"))
	if windowsEnds > 0 && windowsEnds < bytes.Count(file.Text, []byte("\n")) {
		return nil, Refusal("the file has both kinds of line end")
	}
	original, edited := plain(string(file.Text)), plain(edited)
	if emptied := regexp.MustCompile(`\n\nvar \(\s*\)`); !emptied.MatchString(original) {
		edited = emptied.ReplaceAllString(edited, "") // several rewrites have each taken a line of a group
	}
	text, err := d.withImports(file, edited)
	if err != nil {
		return nil, fmt.Errorf("the rewrite does not parse, which is a fault in hotpath: %w", err)
	}
	if formatted, err := format.Source([]byte(original)); err != nil || string(formatted) != original {
		text = formatOnlyChanges(original, edited, text)
	}
	if windowsEnds > 0 {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if bytes.HasPrefix(file.Text, []byte(mark)) {
		text = mark + text
	}
	return []byte(text), nil
}

// formatOnlyChanges is for a file that gofmt would change anyway. It takes from
// formatted just the declarations that were edited, and the imports if they differ.
func formatOnlyChanges(original, edited, formatted string) string {
	before, pieces, neat := declarations(original), declarations(edited), declarations(formatted)
	for i, piece := range pieces {
		if i == 0 && !slices.Equal(importsOf(edited), importsOf(formatted)) || i > 0 && !slices.Contains(before, piece) {
			pieces[i] = neat[i]
		}
	}
	return strings.Join(pieces, "")
}

// declarations cuts a file after its imports, and after each later declaration.
func declarations(text string) (pieces []string) {
	positions := token.NewFileSet()
	syntax, _ := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	ends := []token.Pos{syntax.Name.End()}
	for _, decl := range syntax.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			ends[0] = decl.End()
		} else {
			ends = append(ends, decl.End())
		}
	}
	done := 0
	for _, end := range ends {
		offset := positions.PositionFor(end, false).Offset
		pieces, done = append(pieces, text[done:offset]), offset
	}
	return append(pieces, text[done:])
}

func importsOf(text string) (paths []string) {
	syntax, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
	for _, spec := range syntax.Imports {
		paths = append(paths, spec.Path.Value)
	}
	slices.Sort(paths)
	return paths
}
