package srcfile

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// maxFileSize leaves room for the largest generated files in use, such as SQLite in Go.
const maxFileSize = 32 << 20

// A File is the text of a source file. It is shared: treat it as read-only.
type File struct {
	Path  string   // on this machine
	Lines []string // without line ends; line 1 is Lines[0]

	text         string
	changed      bool // its checksum is not the one that was recorded
	kept         bool // the text is from an archive
	outdated     bool // and the disk has another, or none
	syntax       func() (*token.FileSet, *ast.File)
	outline      func() *outline
	remapped     func() bool
	impersonated func() bool
}

func newFile(path, text string) *File {
	f := &File{Path: path, text: text, Lines: make([]string, 0, strings.Count(text, "\n")+1)}
	for line := range strings.Lines(text) {
		f.Lines = append(f.Lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	f.syntax = sync.OnceValues(f.parse)
	f.outline = sync.OnceValue(func() *outline { return newOutline(f.Syntax()) })
	f.remapped = sync.OnceValue(func() bool { return hasLineDirective(text, "") })
	f.impersonated = sync.OnceValue(f.isDirectiveTarget)
	return f
}

// Syntax returns the parsed file, with comments, or nil if it is not valid Go.
func (f *File) Syntax() (*token.FileSet, *ast.File) {
	return f.syntax()
}

func (f *File) parse() (*token.FileSet, *ast.File) {
	if !f.isGo() {
		return nil, nil
	}
	positions := token.NewFileSet()
	syntax := ParseGo(positions, f.Path, []byte(f.text), parser.ParseComments|parser.SkipObjectResolution)
	if syntax == nil {
		return nil, nil
	}
	return positions, syntax
}

// ParseGo returns nil for text that is not valid Go. It also takes the generic
// methods of Go 1.27, which an older parser objects to but reads, less their type parameters.
func ParseGo(positions *token.FileSet, path string, text []byte, mode parser.Mode) *ast.File {
	syntax, err := parser.ParseFile(positions, path, text, mode|parser.AllErrors)
	objections, _ := errors.AsType[scanner.ErrorList](err)
	if slices.ContainsFunc(objections, func(e *scanner.Error) bool { return e.Msg != "method must have no type parameters" }) {
		return nil
	}
	return syntax
}

func (f *File) isGo() bool { return strings.HasSuffix(f.Path, ".go") }

// A refusal is the reason for which a file that exists is not read.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errNotSource  refusal = "not read, as it is not named like a source file"
	errNotRegular refusal = "not read, as it is not a regular file"
	errTooLarge   refusal = "not read, as it is too large for a source file"
)

func readFile(name string) (*File, error) {
	text, err := readSource(name)
	if err != nil {
		if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outer layer is replaced
			err = pathError.Err
		}
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return newFile(name, text), nil
}

func readSource(name string) (string, error) {
	if _, err := os.Stat(name); err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	if !isSourceName(filepath.ToSlash(name)) || !isSourceName(filepath.ToSlash(target)) {
		return "", errNotSource
	}
	return readRegular(target)
}

// readRegular reads a regular file of a bounded size.
func readRegular(name string) (string, error) {
	// The mere opening of a device can have an effect.
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNotRegular
	case info.Size() > maxFileSize:
		return "", errTooLarge
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.Copy(&text, io.LimitReader(file, info.Size()))
	return text.String(), err
}

// sourceExtensions has the languages that profilers see, and the inputs of the
// generators whose output points back at them with line directives.
const sourceExtensions = " go s asm c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc tpp def cppm ixx cu cuh cl m mm" +
	" rs zig swift d nim v odin cr f for f77 f90 f95 f03 f08 pas adb ads java kt kts scala groovy clj cljc cljs" +
	" cs fs vb py pyx pxd pxi rb php pl pm lua tcl r jl js mjs cjs jsx ts mts cts tsx vue svelte dart coffee" +
	" hs lhs ml mli erl hrl ex exs lisp el scm rkt sol star bzl wat mojo" +
	" y yy l ll rl peg g4 re proto templ qtpl ego gohtml gotmpl tmpl go2 gop xgo "

// isSourceName reports whether a path with slashes is that of source code.
func isSourceName(name string) bool {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	if extension == "" {
		return strings.Contains(path.Clean(name), "/include/c++/") // <vector> and its kind
	}
	return !strings.Contains(extension, " ") && strings.Contains(sourceExtensions, " "+extension+" ")
}
