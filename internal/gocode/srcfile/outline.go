package srcfile

import (
	"go/ast"
	"go/token"
	"math"
	"slices"
	"strings"
)

// An outline says on which lines a Go file has its functions.
type outline struct {
	declared map[string][]extent // by F or T.M; there can be many called init
	linked   map[string]string   // the local name for each that a go:linkname gives
	nested   map[string][]extent // what the compiler may make a function of, by the stem of its name
	usesCgo  bool
}

// An extent is the lines of a function. The compiler takes a line from first to
// headEnd as its start.
type extent struct{ first, headEnd, last int }

func (e extent) startsAt(line int) bool { return e.first <= line && line <= e.headEnd }

func (e extent) holds(line int) bool { return e.first <= line && line <= e.last }

func newOutline(positions *token.FileSet, file *ast.File) *outline {
	if file == nil {
		return nil
	}
	o := &outline{declared: map[string][]extent{}, linked: map[string]string{}, nested: map[string][]extent{}}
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
			o.nested["func"] = append(o.nested["func"], extentOf(n, n.Pos()))
		case *ast.RangeStmt:
			o.nested["-range"] = append(o.nested["-range"], extentOf(n, n.Body.Lbrace))
		case *ast.GoStmt:
			o.nested["gowrap"] = append(o.nested["gowrap"], extentOf(n, n.End()))
		case *ast.DeferStmt:
			o.nested["deferwrap"] = append(o.nested["deferwrap"], extentOf(n, n.End()))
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
	return slices.Concat(o.declared[name.declared()], o.declared[o.linked[name.pkg+"."+name.declared()]])
}

// nestedLike returns the code that a nested function of that name may be made of.
func (o *outline) nestedLike(name functionName) []extent {
	if stem := name.stem(); stem != "" && stem != "func" {
		return o.nested[stem]
	}
	// Older compilers name wrappers, and inlined loop bodies, like function literals.
	return slices.Concat(o.nested["func"], o.nested["gowrap"], o.nested["deferwrap"], o.nested["-range"])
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

// enclosers returns the functions that could hold a nested function of that
// name. After inlining, the name starts with the callers, which may be anywhere.
func (o *outline) enclosers(name functionName) []extent {
	var extents []extent
	for i, part := range name.parts {
		if part == "init" || part == "glob" { // also the initialiser of any variable
			return []extent{{last: math.MaxInt}}
		}
		extents = append(extents, o.declarations(functionName{name.pkg, name.parts[i : i+1]})...)
		if i > 0 {
			extents = append(extents, o.declared[name.parts[i-1]+"."+part]...)
		}
	}
	return extents
}
