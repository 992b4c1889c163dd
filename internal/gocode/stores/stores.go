// Package stores finds the lines of a module that put values into a variable or a field, and
// whether any takes them out again.
package stores

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gocode/gotool"
)

// An Index has the uses of the variables and fields of some packages.
type Index struct {
	packages   []*packages.Package
	files      *token.FileSet
	info       *types.Info // of them all
	syntax     inspector.Cursor
	uses       map[*types.Var][]inspector.Cursor
	isComplete bool // every package could be checked
}

// Load reads the packages of a selection, without their tests.
func Load(ctx context.Context, selection gotool.Selection) (*Index, error) {
	loaded, err := selection.Load(ctx, false)
	if err != nil {
		return nil, err
	}
	x := &Index{packages: loaded.Packages, uses: map[*types.Var][]inspector.Cursor{}, isComplete: true, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	var files []*ast.File
	for _, p := range x.packages {
		x.isComplete = x.isComplete && !p.IllTyped
		if p.TypesInfo != nil {
			x.files, files = p.Fset, append(files, p.Syntax...)
			maps.Copy(x.info.Types, p.TypesInfo.Types)
			maps.Copy(x.info.Defs, p.TypesInfo.Defs)
			maps.Copy(x.info.Uses, p.TypesInfo.Uses)
		}
	}
	if len(files) == 0 {
		return nil, errors.New("go finds no source there")
	}
	x.syntax = inspector.New(files).Root()
	for c := range x.syntax.Preorder((*ast.Ident)(nil)) {
		if v, ok := x.info.Uses[c.Node().(*ast.Ident)].(*types.Var); ok {
			x.uses[v.Origin()] = append(x.uses[v.Origin()], c)
		}
	}
	return x, nil
}

// A Variable is a variable or a field, and what the code does with it.
type Variable struct {
	Name     string // as in session.carts or cache.LRU.items
	Type     string // the underlying one
	Position token.Position
	Stores   []token.Position
	// OnlyGrows is for a map or a slice to which functions add, and of which every other use only reads.
	OnlyGrows bool

	values []inspector.Cursor // that are stored
}

// Lookup returns a package variable or, given a type, its field. It is nil if there is none.
func (x *Index) Lookup(pkg, typeName, name string) *Variable {
	for _, p := range x.packages {
		if p.Types == nil || p.PkgPath != pkg && (pkg != "main" || p.Name != "main") {
			continue
		}
		found := p.Types.Scope().Lookup(cmp.Or(typeName, name))
		if found != nil && typeName != "" {
			found, _, _ = types.LookupFieldOrMethod(found.Type(), true, p.Types, name)
		}
		if v, ok := found.(*types.Var); ok {
			return x.describe(v, typeName)
		}
	}
	return nil
}

// Local returns the variable that is declared on a line, or nil.
func (x *Index) Local(file string, line int, name string) *Variable {
	for v := range x.uses {
		if v.Name() == name && x.overlaps(v.Pos(), v.Pos(), file, line, line) {
			return x.describe(v, "")
		}
	}
	return nil
}

// Needed returns the variables of the function around a line that it may use after that line.
func (x *Index) Needed(file string, line int) (list []*Variable) {
	var function ast.Node
	from := line
	around := []ast.Node{(*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)}
	for c := range x.syntax.Preorder(around...) {
		if node := c.Node(); x.overlaps(node.Pos(), node.End(), file, line, line) {
			if _, isLoop := node.(ast.Stmt); isLoop {
				from = min(from, x.files.Position(node.Pos()).Line)
			} else {
				function, from = node, line
			}
		}
	}
	if function == nil {
		return nil
	}
	last := x.files.Position(function.End()).Line
	for v, uses := range x.uses {
		isUsed := func(c inspector.Cursor) bool { return x.overlaps(c.Node().Pos(), c.Node().End(), file, from, last) }
		isLocal := v.Kind() != types.PackageVar && !v.IsField()
		if isLocal && x.overlaps(v.Pos(), v.Pos(), file, 1, line) && slices.ContainsFunc(uses, isUsed) {
			list = append(list, x.describe(v, ""))
		}
	}
	slices.SortFunc(list, func(a, b *Variable) int { return cmp.Compare(a.Position.Offset, b.Position.Offset) })
	return list
}

// overlaps reports whether some code is on any of the lines from first to last.
func (x *Index) overlaps(start, end token.Pos, file string, first, last int) bool {
	in := x.files.File(start)
	return in != nil && in.Name() == file && in.Line(start) <= last && first <= in.Line(end)
}

func (x *Index) describe(v *types.Var, typeName string) *Variable {
	result := &Variable{
		Name: v.Pkg().Name() + "." + strings.TrimPrefix(typeName+"."+v.Name(), "."), Position: x.files.Position(v.Pos()),
		Type: types.TypeString(v.Type().Underlying(), (*types.Package).Name),
	}
	adds, mayRemove := false, !x.isComplete
	for _, c := range x.uses[v.Origin()] {
		u := x.classify(c)
		mayRemove = mayRemove || u.mayRemove
		if len(u.values) == 0 {
			continue
		}
		adds = adds || u.adds && enclosingFunc(c) != "init"
		position := x.files.Position(c.Node().Pos())
		position.Column, position.Offset = 0, 0
		result.values = append(result.values, u.values...)
		if !slices.Contains(result.Stores, position) {
			result.Stores = append(result.Stores, position)
		}
	}
	result.OnlyGrows = adds && !mayRemove
	return result
}

// enclosingFunc returns the name of the function around c. It is "" for a literal.
func enclosingFunc(c inspector.Cursor) string {
	for f := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if declared, ok := f.Node().(*ast.FuncDecl); ok {
			return declared.Name.Name
		}
		return ""
	}
	return "init"
}

// A use is what one mention does with a variable.
type use struct {
	values    []inspector.Cursor // it stores these
	adds      bool               // beside what is there
	mayRemove bool               // itself, or through an alias that it makes
}

func (x *Index) classify(c inspector.Cursor) use {
	for kind := c.ParentEdgeKind(); kind == edge.SelectorExpr_Sel || kind == edge.ParenExpr_X; kind = c.ParentEdgeKind() {
		c = c.Parent()
	}
	kind, index := c.ParentEdge()
	switch parent := c.Parent(); kind {
	case edge.KeyValueExpr_Key: // a field of a new struct
		value := parent.ChildAt(edge.KeyValueExpr_Value, -1)
		if x.isEmpty(value.Node().(ast.Expr)) {
			return use{}
		}
		return use{values: []inspector.Cursor{value}, mayRemove: true}
	case edge.AssignStmt_Lhs:
		return x.classifyAssignment(c, assigned(parent, index))
	case edge.IndexExpr_X:
		return x.classifyElement(parent)
	case edge.SendStmt_Chan:
		return use{values: []inspector.Cursor{parent.ChildAt(edge.SendStmt_Value, -1)}}
	case edge.SelectorExpr_X:
		return x.classifyMethod(parent)
	case edge.CallExpr_Args:
		switch x.builtin(parent.Node().(*ast.CallExpr)) {
		case "len", "cap", "append":
			return use{}
		}
	case edge.RangeStmt_X, edge.BinaryExpr_X, edge.BinaryExpr_Y:
		return use{}
	}
	return use{mayRemove: true}
}

// assigned returns the right side that goes with a left side of an assignment.
func assigned(assignment inspector.Cursor, index int) inspector.Cursor {
	return assignment.ChildAt(edge.AssignStmt_Rhs, min(index, len(assignment.Node().(*ast.AssignStmt).Rhs)-1))
}

func (x *Index) builtin(call *ast.CallExpr) string {
	if name, ok := ast.Unparen(call.Fun).(*ast.Ident); ok && x.info.Types[call.Fun].IsBuiltin() {
		return name.Name
	}
	return ""
}

// isEmpty reports whether e makes a container with nothing in it.
func (x *Index) isEmpty(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return len(e.Elts) == 0
	case *ast.CallExpr:
		_, isSlice := underlying(x.info.TypeOf(e)).(*types.Slice)
		return x.builtin(e) == "make" && (!isSlice || types.ExprString(e.Args[1]) == "0")
	}
	return x.info.Types[e].IsNil()
}

func (x *Index) classifyAssignment(target, value inspector.Cursor) use {
	name := types.ExprString(target.Node().(ast.Expr))
	call, isCall := value.Node().(*ast.CallExpr)
	if isCall && x.builtin(call) == "append" && types.ExprString(call.Args[0]) == name {
		return use{values: []inspector.Cursor{value}, adds: true}
	}
	if !x.isEmpty(value.Node().(ast.Expr)) {
		return use{values: []inspector.Cursor{value}, mayRemove: true}
	}
	for guard := range target.Enclosing((*ast.IfStmt)(nil)) {
		if s := guard.Node().(*ast.IfStmt); types.ExprString(s.Cond) == name+" == nil" && s.Body.End() > value.Node().Pos() {
			return use{}
		}
	}
	return use{mayRemove: enclosingFunc(target) != "init"}
}

func (x *Index) classifyElement(element inspector.Cursor) use {
	index := element.Node().(*ast.IndexExpr)
	_, isMap := underlying(x.info.TypeOf(index.X)).(*types.Map)
	values := []inspector.Cursor{element.ChildAt(edge.IndexExpr_Index, -1)}
	switch kind, i := element.ParentEdge(); kind {
	case edge.AssignStmt_Lhs:
		return use{values: append(values, assigned(element.Parent(), i)), adds: isMap}
	case edge.IncDecStmt_X:
		return use{values: values, adds: isMap}
	case edge.IndexExpr_X:
		return x.classifyElement(element.Parent())
	}
	// The maps in an array of them are that array's content, and this may be an alias of one.
	_, isOfMaps := underlying(x.info.TypeOf(index)).(*types.Map)
	return use{mayRemove: isOfMaps && !isMap}
}

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}

// classifyMethod knows the containers of the standard library.
func (x *Index) classifyMethod(selector inspector.Cursor) (u use) {
	method, ok := x.info.Uses[selector.Node().(*ast.SelectorExpr).Sel].(*types.Func)
	if !ok || method.Pkg() == nil || selector.ParentEdgeKind() != edge.CallExpr_Fun {
		return use{mayRemove: true}
	}
	name := method.Name()
	isMap := strings.HasPrefix(method.FullName(), "(*sync.Map).")
	isStore := slices.Contains([]string{"Store", "LoadOrStore", "Swap", "Put", "PushBack", "PushFront"}, name)
	if isStore && slices.Contains([]string{"sync", "sync/atomic", "container/list"}, method.Pkg().Path()) {
		u.values = slices.Collect(selector.Parent().Children())[1:]
	}
	u.adds, u.mayRemove = isMap && isStore, !isMap || !isStore && name != "Load" && name != "Range"
	return u
}
