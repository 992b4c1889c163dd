package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Effects is all that running a piece of code may do. It errs towards more.
type Effects struct {
	// Stores are the places that it writes, other than the variables that it declares.
	Stores []ast.Expr
	// Opaque says that it may do anything: it calls code that is not known, or synchronises.
	Opaque   bool
	MayPanic bool
	// Varies says that it may give another result each time: it reads the clock, or ranges over a map.
	Varies bool
}

// ChangesNothing reports whether the code only reads. It may still panic.
func (e Effects) ChangesNothing() bool { return !e.Opaque && len(e.Stores) == 0 }

// IsPure reports whether the code changes nothing, and gives the same result if it is run again.
func (e Effects) IsPure() bool { return e.ChangesNothing() && !e.Varies }

// IsInert reports whether nobody could tell if the code ran, or how often.
func (e Effects) IsInert() bool { return e.IsPure() && !e.MayPanic }

// Effects looks at the nodes, and at the functions that they call.
func (p *Program) Effects(nodes ...ast.Node) (effects Effects) {
	for _, root := range nodes {
		if root == nil {
			continue
		}
		ast.Inspect(root, func(n ast.Node) bool {
			if e, ok := n.(ast.Expr); ok && (p.IsConstant(e) || p.Types[e].IsType()) {
				return false
			}
			p.addEffects(&effects, n)
			return true
		})
	}
	effects.Stores = slices.DeleteFunc(effects.Stores, func(place ast.Expr) bool {
		v := p.Variable(place)
		return IsBlank(place) || v != nil && slices.ContainsFunc(nodes, func(n ast.Node) bool { return DeclaredIn(v, n) })
	})
	effects.MayPanic = effects.MayPanic || effects.Opaque
	return effects
}

func (p *Program) addEffects(e *Effects, n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		e.Stores = append(e.Stores, n.Lhs...)
		e.MayPanic = e.MayPanic || p.mayFault(n.Tok, n.Rhs[0])
	case *ast.IncDecStmt:
		e.Stores = append(e.Stores, n.X)
	case *ast.RangeStmt:
		e.Stores = append(e.Stores, n.Key, n.Value)
		ranged := Core(p.TypeOf(n.X))
		e.Opaque = e.Opaque || Is[*types.Chan](ranged) || Is[*types.Signature](ranged) || Is[*types.Interface](ranged)
		e.MayPanic, e.Varies = e.MayPanic || Is[*types.Pointer](ranged), e.Varies || Is[*types.Map](ranged)
	case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
		e.Opaque = true
	case *ast.UnaryExpr:
		e.Opaque = e.Opaque || n.Op == token.ARROW
	case *ast.BinaryExpr:
		comparesValues := (n.Op == token.EQL || n.Op == token.NEQ) && !p.Types[n.X].IsNil() && !p.Types[n.Y].IsNil()
		e.MayPanic = e.MayPanic || p.mayFault(n.Op, n.Y) || comparesValues && MayNotCompare(p.TypeOf(n.X))
	case *ast.IndexExpr:
		m := p.Map(n.X)
		isChecked := Is[*types.Array](Core(p.TypeOf(n.X))) && p.IsConstant(n.Index) // by the compiler
		e.MayPanic = e.MayPanic || !isChecked && (m == nil || MayNotCompare(m.Key()) || p.Access(n) != Read)
	case *ast.CompositeLit:
		e.MayPanic = e.MayPanic || p.Map(n) != nil && MayNotCompare(p.Map(n).Key())
	case *ast.SelectorExpr:
		if selection := p.Selections[n]; selection != nil {
			e.MayPanic = e.MayPanic || selection.Indirect() || types.IsInterface(selection.Recv())
		}
	case *ast.SwitchStmt:
		e.MayPanic = e.MayPanic || n.Tag != nil && MayNotCompare(p.TypeOf(n.Tag))
	case *ast.StarExpr, *ast.SliceExpr, *ast.TypeAssertExpr:
		e.MayPanic = true
	case *ast.CallExpr:
		p.addCall(e, n)
	}
}

// MayNotCompare reports whether comparing or hashing a t can panic.
func MayNotCompare(t types.Type) bool { return Holds(t, types.IsInterface) }

// mayFault reports whether an operator can panic on its right operand.
func (p *Program) mayFault(op token.Token, right ast.Expr) bool {
	switch op {
	case token.QUO, token.REM, token.QUO_ASSIGN, token.REM_ASSIGN:
		return !p.IsConstant(right) && !IsBasic(p.TypeOf(right), types.IsFloat|types.IsComplex)
	case token.SHL, token.SHR, token.SHL_ASSIGN, token.SHR_ASSIGN:
		return !p.IsConstant(right) && !IsBasic(p.TypeOf(right), types.IsUnsigned)
	}
	return false
}

func (p *Program) addCall(e *Effects, call *ast.CallExpr) {
	if converted := p.Converted(call); converted != nil {
		e.MayPanic = e.MayPanic || p.Slice(converted) != nil && p.Slice(call) == nil && !p.IsString(call) // to an array
		return
	}
	switch name, args := p.Builtin(call); name {
	case "":
	case "len", "cap":
		e.Opaque = e.Opaque || Is[*types.Chan](Core(p.TypeOf(args[0])))
		return
	case "min", "max", "new", "real", "imag", "complex":
		return
	case "make", "panic":
		e.MayPanic = true
		return
	case "append", "copy", "clear", "delete":
		e.Stores = append(e.Stores, call) // stands for the elements of its first argument
		e.MayPanic = e.MayPanic || name == "delete"
		return
	}

	decl, isDeclared := p.Target(call).(*ast.FuncDecl)
	switch name := p.CalleeName(call); {
	case p.Callee(call) == nil:
		e.Opaque = true
	case isPureInLibrary(name) && !slices.ContainsFunc(call.Args, p.mayRunCode):
		isNil := func(arg ast.Expr) bool { return p.Types[arg].IsNil() } // for a function
		e.MayPanic = e.MayPanic || !neverPanics(name) || slices.ContainsFunc(call.Args, isNil)
	case matchesName(name, "strings.Builder.Write*") && p.Access(p.Receiver(call)) == Address &&
		TypeName(p.TypeOf(p.Receiver(call))) == "strings.Builder":
		e.Stores, e.MayPanic = append(e.Stores, p.Receiver(call)), true
	case matchesName(name, "fmt.Fprint*") && p.builderAt(call.Args[0]) != nil &&
		!slices.ContainsFunc(call.Args[1:], p.mayRunCode):
		e.Stores, e.MayPanic = append(e.Stores, p.builderAt(call.Args[0])), true
	case name == "time.Now", name == "time.Since":
		e.Varies = true
	case isDeclared:
		inner := p.effectsOfFunction(decl)
		e.Stores, e.Opaque = append(e.Stores, inner.Stores...), e.Opaque || inner.Opaque
		e.MayPanic, e.Varies = e.MayPanic || inner.MayPanic, e.Varies || inner.Varies
	default:
		e.Opaque = true
	}
}

// builderAt returns the b of &b if that is a strings.Builder, or nil.
func (p *Program) builderAt(e ast.Expr) ast.Expr {
	if b := AddressOf(ast.Unparen(e)); b != nil && TypeName(p.TypeOf(b)) == "strings.Builder" {
		return b
	}
	return nil
}

func (p *Program) effectsOfFunction(decl *ast.FuncDecl) Effects {
	if p.effects[decl] == nil {
		p.effects[decl] = &Effects{Opaque: true, MayPanic: true} // what a recursive call finds
		effects := p.Effects(decl)
		slices.SortFunc(effects.Stores, func(a, b ast.Expr) int { return int(a.Pos() - b.Pos()) })
		effects.Stores = slices.Compact(effects.Stores)
		p.effects[decl] = &effects
	}
	return *p.effects[decl]
}

// formattingMethods are those that package fmt looks for.
func formattingMethods() []string { return []string{"Format", "GoString", "Error", "String"} }

// mayRunCode reports whether a function could call back through an argument.
func (p *Program) mayRunCode(arg ast.Expr) bool {
	hasCode := func(t types.Type) bool {
		return IsTypeParam(t) || HasMethod(t, formattingMethods()...) && !strings.HasPrefix(TypeName(t), "time.")
	}
	t := p.TypeOf(arg)
	if p.Slice(arg) != nil && !hasCode(t) {
		t = Element(t)
	}
	return !Is[*types.Basic](Core(t)) && TypeName(t) != "time.Time" || hasCode(t)
}

// isPureInLibrary reports whether a function of the standard library changes
// nothing, given arguments without methods.
func isPureInLibrary(name string) bool {
	if matchesName(name, "strings.Builder.*", "strings.Reader.*", "strconv.Append*", "unicode/utf8.Append*", "unicode/utf8.Encode*") {
		return name == "strings.Builder.Len" || name == "strings.Builder.String"
	}
	return matchesName(name, "strings.*", "strconv.*", "math.*", "math/bits.*", "unicode.*", "unicode/utf8.*", "fmt.Sprint*", "fmt.Errorf", "errors.New",
		"html.EscapeString", "net/url.QueryEscape", "net/url.PathEscape", "encoding/hex.EncodeToString", "path.*", "cmp.*",
		"bytes.Equal*", "bytes.Compare", "bytes.Contains*", "bytes.Index*", "bytes.Has*", "bytes.Count", "slices.Contains", "slices.Index", "slices.Equal",
		"time.Duration.*", "time.Time.Unix*", "time.Time.Before", "time.Time.After", "time.Time.Equal", "time.Time.Sub", "time.Time.IsZero", "time.Time.Format") &&
		!matchesName(name, "strings.Replacer.WriteString", "strconv.NumError.*")
}

func neverPanics(name string) bool {
	return !matchesName(name, "strings.Repeat", "strings.NewReplacer", "strings.Replacer.*",
		"strings.Builder.*", "strconv.Format*", "math/bits.Div*", "math/bits.Rem*",
		"unicode.Is", "unicode.In", "unicode.IsOneOf") // for a nil table
}
