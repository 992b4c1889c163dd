package spell

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

// The declarations that spelled cases may use. They keep to the language of any go line.
const (
	hashOf = `
func hashOf(format string, args ...interface{}) int {
	return int(crc32.ChecksumIEEE([]byte(fmt.Sprintf(format, args...))) >> 8)
}
`
	clearAll = `
// clearAll is the built-in clear.
func clearAll(sliceOrMap interface{}) { reflect.ValueOf(sliceOrMap).Clear() }
`
	smallWriter = `
// A smallWriter fails once it is out of room.
type smallWriter struct {
	Room    int
	Written []byte
}

func (w *smallWriter) Write(p []byte) (int, error) {
	if n := w.Room - len(w.Written); n < len(p) {
		w.Written = append(w.Written, p[:n]...)
		return n, io.ErrClosedPipe
	}
	w.Written = append(w.Written, p...)
	return len(p), nil
}
`
)

// File completes declarations to a test file of the package. It returns nil if they do not parse.
func (s *Speller) File(declarations string) []byte {
	for _, helper := range [][2]string{{"hashOf(", hashOf}, {"clearAll(", clearAll}, {"smallWriter{", smallWriter}} {
		if strings.Contains(declarations, helper[0]) {
			declarations += helper[1]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.schema.Types)) {
		if t := s.schema.Types[name]; t.IsStandIn() && strings.Contains(declarations, s.Type(name)+"{") {
			declarations += s.standIn(t)
		}
	}
	head := "package " + s.name + "\n\n"
	syntax, err := parser.ParseFile(token.NewFileSet(), "", head+declarations, 0)
	if err != nil {
		return nil
	}
	known, imports := s.packages(), map[string]bool{}
	for node := range ast.Preorder(syntax) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && known[name.Name] != "" {
				imports[strconv.Quote(known[name.Name])] = true
			}
		}
	}
	head += "import (\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "\n") + "\n)\n\n"
	text, _ := format.Source([]byte(head + declarations))
	return text
}

// standIn declares a stand-in for an interface.
func (s *Speller) standIn(t *wire.Type) string {
	var fields, methods string
	for _, f := range t.Fields {
		callee := s.schema.Types[f.Type]
		args := strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz"[:len(callee.In)], ""), ", ")
		if callee.Variadic {
			args += "..."
		}
		call := "self." + f.Name + "(" + args + ")"
		if len(callee.Out) > 0 {
			call = "return " + call
		}
		fields += f.Name + " " + s.Type(f.Type) + "\n"
		name := strings.TrimPrefix(f.Name, "On")
		methods += fmt.Sprintf("\nfunc (self %s) %s%s { %s }\n", s.Type(t.Name), name, s.signature(callee), call)
	}
	return "\ntype " + s.Type(t.Name) + " struct {\n" + fields + "}\n" + methods
}

// packages returns import paths by name.
func (s *Speller) packages() map[string]string {
	paths := map[string]string{}
	for path := range strings.FieldsSeq(`bufio bytes context errors fmt hash/crc32 io math math/big net/http
		net/http/httptest net/url os reflect regexp runtime strconv strings sync testing testing/iotest time`) {
		paths[path[strings.LastIndex(path, "/")+1:]] = path
	}
	for _, t := range s.schema.Types {
		if name, _, _ := strings.Cut(t.Name, "."); t.Package != "" && t.Package != s.path && paths[name] == "" {
			paths[name] = t.Package
		}
	}
	return paths
}

// Check returns statements that fail a test unless a leaf is as it was. Its root is that of the code.
func (s *Speller) Check(code Code, leaf wire.Leaf) string {
	asserted := regexp.MustCompile(`\.\([^)]*\)`)
	expr := asserted.ReplaceAllStringFunc(strings.ReplaceAll(leaf.Expr, "harness.SmallWriter", "smallWriter"), s.Type)
	// Only an interface can be asserted, and the root of an error is one already.
	expr = strings.ReplaceAll(strings.Replace(expr, wire.Root+".(error)", wire.Root, 1), wire.Root, code.Root)
	want := strconv.Quote(leaf.Want)
	if strconv.CanBackquote(leaf.Want) {
		want = "`" + leaf.Want + "`"
	}
	const format = "if got, want := fmt.Sprintf(\"%%#v\", %s), %s; got != want {\n" +
		"t.Errorf(\"%%s is %%s, want %%s\", %q, got, want)\n}"
	return fmt.Sprintf(format, expr, want, expr)
}

// Identifier turns "T.m" into "TM", for the name of a test.
func Identifier(name string) (identifier string) {
	for part := range strings.SplitSeq(name, ".") {
		letters := []rune(part)
		identifier += strings.ToUpper(string(letters[0])) + string(letters[1:])
	}
	return identifier
}

// RaceTest returns a file with a test that makes a call from several goroutines.
func (s *Speller) RaceTest(name, setUp, call string) []byte {
	const format = `// Run this with go test -race.
func Test%sAsBefore(t *testing.T) {
	%s
	var done sync.WaitGroup
	for i := 0; i < 8; i++ {
		done.Add(1)
		go func() {
			defer done.Done()
			%s
		}()
	}
	done.Wait()
}
`
	return s.File(fmt.Sprintf(format, Identifier(name), setUp, call))
}
