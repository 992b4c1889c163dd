package source

import (
	"go/ast"
	"go/token"
	"strings"
)

// An outline says on which lines a Go file has its functions.
type outline struct {
	declared map[string][]extent // by F or T.M; there can be many called init
	linked   map[string]string   // the local name for each that a go:linkname gives
	nested   []extent            // what the compiler may turn into a function of its own
	usesCgo  bool
}

// An extent is the lines of a function. The compiler takes a line from first to
// headEnd as its start.
type extent struct{ first, headEnd, last int }

func (e extent) startsAt(line int) bool { return e.first <= line && line <= e.headEnd }

func newOutline(positions *token.FileSet, file *ast.File) *outline {
	if file == nil {
		return nil
	}
	o := &outline{declared: map[string][]extent{}, linked: map[string]string{}}
	line := func(p token.Pos) int { return positions.PositionFor(p, false).Line }
	extentOf := func(n ast.Node, headEnd token.Pos) extent {
		return extent{line(n.Pos()), line(headEnd), line(n.End())}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			o.usesCgo = o.usesCgo || n.Path.Value == `"C"`
		case *ast.FuncDecl:
			name := declaredName(n)
			o.declared[name] = append(o.declared[name], extentOf(n, n.Name.Pos()))
		case *ast.FuncLit:
			o.nested = append(o.nested, extentOf(n, n.Pos()))
		case *ast.RangeStmt:
			o.nested = append(o.nested, extentOf(n, n.Body.Lbrace))
		case *ast.GoStmt, *ast.DeferStmt:
			o.nested = append(o.nested, extentOf(n, n.End()))
		}
		return true
	})
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !strings.HasPrefix(comment.Text, "//go:linkname") {
				continue
			}
			if words := strings.Fields(comment.Text); len(words) == 3 {
				target := parseFunctionName(words[2])
				o.linked[target.pkg+"."+target.declared()] = words[1]
			}
		}
	}
	return o
}

func declaredName(decl *ast.FuncDecl) string {
	name := decl.Name.Name
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return name
	}
	// The first identifier in *T[K, V] is the type's name.
	for n := range ast.Preorder(decl.Recv.List[0].Type) {
		if receiver, ok := n.(*ast.Ident); ok {
			return receiver.Name + "." + name
		}
	}
	return name
}

// declarations returns the functions that may have that name once linked.
func (o *outline) declarations(name functionName) []extent {
	own := o.declared[name.declared()]
	return append(own[:len(own):len(own)], o.declared[o.linked[name.pkg+"."+name.declared()]]...)
}

// methodAt returns a method of that name that starts at line. Its receiver may
// be spelled with an alias, where the linker has the type's own name.
func (o *outline) methodAt(method string, line int) (extent, bool) {
	for name, extents := range o.declared {
		if strings.HasSuffix(name, "."+method) && extents[0].startsAt(line) {
			return extents[0], true
		}
	}
	return extent{}, false
}

// mayEnclose reports whether the file could hold a nested function of that name.
// After inlining, the name starts with the callers, which may be anywhere.
func (o *outline) mayEnclose(name functionName) bool {
	for i, part := range name.parts {
		if part == "init" || part == "glob" || o.declared[part] != nil ||
			i > 0 && o.declared[name.parts[i-1]+"."+part] != nil {
			return true
		}
	}
	return false
}
