package instrument

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Literals are the constants of some code, in the order in which they appear.
type Literals struct {
	Strings []string
	Ints    []int64 // runes too; the largest unsigned ones wrap around
	Floats  []float64
}

// Add appends other literals.
func (l *Literals) Add(other Literals) {
	l.Strings = append(l.Strings, other.Strings...)
	l.Ints = append(l.Ints, other.Ints...)
	l.Floats = append(l.Floats, other.Floats...)
}

// collect adds those under a node. With types it also finds the values of names and of expressions such as 1<<20.
func (l *Literals) collect(root ast.Node, info *types.Info) {
	ast.Inspect(root, func(node ast.Node) bool {
		if literal, ok := node.(*ast.BasicLit); ok {
			l.add(constant.MakeFromLiteral(literal.Value, literal.Kind, 0))
		} else if expr, ok := node.(ast.Expr); ok && info != nil && info.Types[expr].Value != nil {
			l.add(info.Types[expr].Value)
		}
		if call, ok := node.(*ast.CallExpr); ok && makesMessage(call) {
			for _, arg := range call.Args[1:] {
				l.collect(arg, info)
			}
			return false
		}
		_, isImport := node.(*ast.ImportSpec)
		return !isImport
	})
}

// makesMessage reports whether the first argument of a call is text for people, which no input needs to match.
func makesMessage(call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	isReport := name == "errors.New" || name == "panic" || strings.HasSuffix(strings.ToLower(name), "errorf")
	return len(call.Args) > 0 && (isReport || strings.HasSuffix(name, ".Fatalf"))
}

func (l *Literals) add(value constant.Value) {
	switch value.Kind() {
	case constant.String:
		l.Strings = append(l.Strings, constant.StringVal(value))
	case constant.Int:
		if n, exact := constant.Int64Val(value); exact {
			l.Ints = append(l.Ints, n)
		} else if n, exact := constant.Uint64Val(value); exact {
			l.Ints = append(l.Ints, int64(n))
		}
	case constant.Float:
		x, _ := constant.Float64Val(value)
		l.Floats = append(l.Floats, x)
	}
}

func (p *Package) inventory(source *packages.Package, texts map[string][]byte) {
	for _, file := range source.Syntax {
		p.Literals.collect(file, nil)
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
				p.addDecl(source, function, texts[source.Fset.File(file.Package).Name()])
			}
		}
	}
	// What a function looks up in a table, or matches against a pattern, is as good as written in it.
	const most = 200
	for _, initialiser := range source.TypesInfo.InitOrder {
		var literals Literals
		literals.collect(initialiser.Rhs, source.TypesInfo)
		for _, decl := range p.Decls {
			if slices.Contains(decl.Vars, initialiser.Lhs[0].Name()) && len(literals.Ints)+len(literals.Strings) < most {
				decl.Literals.Add(literals)
			}
		}
	}
	scope := source.Types.Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok {
			if _, isNamed := c.Type().(*types.Named); isNamed {
				key := types.TypeString(c.Type(), (*types.Package).Name)
				if p.Constants[key] == nil {
					p.Constants[key] = &Literals{}
				}
				p.Constants[key].add(c.Val())
			}
		}
	}
}

func (p *Package) addDecl(source *packages.Package, function *ast.FuncDecl, text []byte) {
	object, _ := source.TypesInfo.Defs[function.Name].(*types.Func)
	name := declName(function)
	if object == nil || object.Name() == "_" || name == "init" {
		return
	}
	start, end := source.Fset.PositionFor(function.Pos(), false), source.Fset.PositionFor(function.End(), false)
	decl := &Decl{Name: name, Line: Line{start.Filename, start.Line}, Text: string(text[start.Offset:end.Offset])}
	p.Decls[name] = decl
	decl.Literals.collect(function.Body, source.TypesInfo)
	receiver := object.Signature().Recv()
	if receiver != nil {
		decl.Params = []string{receiver.Name()}
		p.HasMethods[name[:len(name)-len(object.Name())-1]] = true
	}
	for param := range object.Signature().Params().Variables() {
		decl.Params = append(decl.Params, param.Name())
	}
	for node := range ast.Preorder(function.Body) {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			if receiver != nil && isName(node.X, receiver.Name()) && isName(node.Y, "nil") {
				_, decl.TakesNil = receiver.Type().(*types.Pointer)
			}
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				decl.Writes = append(decl.Writes, firstName(target))
			}
		case *ast.IncDecStmt:
			decl.Writes = append(decl.Writes, firstName(node.X))
		case *ast.GoStmt:
			decl.Spawns = true
		case *ast.Ident:
			used := source.TypesInfo.Uses[node]
			if used == nil || used.Pkg() == nil {
				continue
			}
			decl.Syncs = decl.Syncs || used.Pkg().Path() == "sync" || used.Pkg().Path() == "sync/atomic"
			if callee, ok := used.(*types.Func); ok && used.Pkg() == source.Types {
				decl.Calls = append(decl.Calls, funcName(callee))
			}
			_, isVar := used.(*types.Var)
			if isVar && used.Parent() == source.Types.Scope() && !slices.Contains(decl.Vars, node.Name) {
				decl.Vars = append(decl.Vars, node.Name)
			}
		}
	}
	decl.Writes = slices.DeleteFunc(decl.Writes, func(name string) bool { return !slices.Contains(decl.Vars, name) })
}

// funcName returns "F" or "T.M".
func funcName(f *types.Func) string {
	if declarer := declarerOf(f); declarer != nil {
		return declarer.Obj().Name() + "." + f.Name()
	}
	return f.Name()
}

// declarerOf returns the named type of a method's receiver, or nil.
func declarerOf(f *types.Func) *types.Named {
	if f.Signature().Recv() == nil {
		return nil
	}
	t := types.Unalias(f.Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	named, _ := t.(*types.Named)
	return named
}

func firstName(expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
