package capture

import (
	"bytes"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/srcfile"
)

//go:embed probe/*.go
var probeSource embed.FS

const (
	// probePrefix begins every name of the probe, which shares a scope with the user's.
	probePrefix = "_hotpath_"
	// probeFile sorts before other names, so that its variables are initialised first.
	probeFile = "0hotpath_probe"
	// probeVariable names the folder that the probe writes to. Without it, the probe does nothing.
	probeVariable = "HOTPATH_PROBE"
)

// probeFiles returns some files of package probe as files of the package name,
// by their new names. The last of them also evaluates the expression entry.
func probeFiles(name, suffix, entry string, parts ...string) (map[string][]byte, error) {
	texts, names := map[string][]byte{}, map[string]bool{}
	for i, part := range parts {
		text, err := probeSource.ReadFile("probe/" + part + ".go")
		if err != nil {
			return nil, err
		}
		if i == len(parts)-1 {
			text = fmt.Appendf(text, "\nvar _ = %s\n", entry)
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), part, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declared := range fileScopeNames(syntax) {
			names[declared] = declared != "_"
		}
		texts[probeFile+"_"+part+suffix] = text
	}
	for file, text := range texts {
		texts[file] = bytes.Replace(prefixed(text, names), []byte("package probe"), []byte("package "+name), 1)
	}
	return texts, nil
}

// fileScopeNames lists what a file imports and declares at its top level.
func fileScopeNames(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.ImportSpec:
			names = append(names, importName(node))
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name.Name)
			}
		}
		return false
	})
	return names
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(importPath(spec))
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value)
	return unquoted
}

// An insertion is text to put into a file. It has no line break, so no line moves.
type insertion struct {
	offset int
	text   string
}

func insert(text []byte, insertions []insertion) []byte {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.offset - b.offset })
	var result []byte
	done := 0
	for _, in := range insertions {
		result = append(append(result, text[done:in.offset]...), in.text...)
		done = in.offset
	}
	return append(result, text[done:]...)
}

// prefixed puts probePrefix before each of the names in a file of the probe.
// No field or label there has such a name, so the tokens are enough to go by.
func prefixed(text []byte, names map[string]bool) []byte {
	const linkname = "//go:linkname "
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, text, nil, scanner.ScanComments)
	var insertions []insertion
	for previous, inImports := token.ILLEGAL, false; previous != token.EOF; {
		position, kind, literal := tokens.Scan()
		switch offset := file.Offset(position); {
		case kind == token.IMPORT, kind == token.FUNC, kind == token.VAR, kind == token.TYPE, kind == token.CONST:
			inImports = kind == token.IMPORT
		case kind == token.STRING && inImports:
			insertions = append(insertions, insertion{offset, probePrefix + path.Base(strings.Trim(literal, `"`)) + " "})
		case kind == token.IDENT && previous != token.PERIOD && names[literal]:
			insertions = append(insertions, insertion{offset, probePrefix})
		case kind == token.COMMENT && strings.HasPrefix(literal, linkname):
			insertions = append(insertions, insertion{offset + len(linkname), probePrefix})
		}
		previous = kind
	}
	return insert(text, insertions)
}

// instrument makes a file of package main call the probe: when main ends, and
// around what would get in its way. lends reports a use of the CPU profiler.
// It returns nil for a file that needs no change.
func instrument(text []byte) (changed []byte, lends bool) {
	files := token.NewFileSet()
	syntax := srcfile.ParseGo(files, "", text, 0)
	if syntax == nil {
		return nil, false // the compiler has the better words for it
	}
	var insertions []insertion
	at := func(position token.Pos, text string) {
		insertions = append(insertions, insertion{files.File(position).Offset(position), text})
	}
	imports := map[string]string{} // by name
	wrappers := map[string]string{
		"runtime/pprof.StartCPUProfile": "lendCPU",
		"runtime/pprof.StopCPUProfile":  "reclaimCPU",
		"os/signal.Reset":               "catchAfter",
		"syscall.Exec":                  "finishBefore",
		"golang.org/x/sys/unix.Exec":    "finishBefore",
	}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			imports[importName(node)] = importPath(node)
		case *ast.FuncDecl:
			if node.Name.Name == "main" && node.Recv == nil && node.Body != nil {
				at(node.Body.Lbrace+1, "defer "+probePrefix+"leaveMain("+probePrefix+"enterMain());")
			}
		case *ast.SelectorExpr:
			// A name that the parser has resolved is a local one, and not the package.
			if x, ok := node.X.(*ast.Ident); ok && x.Obj == nil {
				if wrapper := wrappers[imports[x.Name]+"."+node.Sel.Name]; wrapper != "" {
					at(node.Pos(), probePrefix+wrapper+"(")
					at(node.End(), ")")
					lends = lends || imports[x.Name] == "runtime/pprof"
				}
			}
		}
		return true
	})
	if len(insertions) == 0 {
		return nil, false
	}
	return insert(text, insertions), lends
}
