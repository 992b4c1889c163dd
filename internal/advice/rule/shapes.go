package rule

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/gocode/facts"
)

// These are the shapes that rules of several families look for.

// AppendsToItself returns the x of "x = append(x, ...)" if it is a variable or a field, or nil.
func (p *Pass) AppendsToItself(call *ast.CallExpr) ast.Expr {
	if list := p.Destination(call, 0); list != nil && p.IsBuiltin(call, "append") && p.Var(list) != nil && p.Same(list, call.Args[0]) {
		return list
	}
	return nil
}

// MadeEmpty returns where a slice starts, if it only ever starts without room and is only appended to.
func (p *Pass) MadeEmpty(list ast.Expr) (made ast.Node) {
	v := p.Var(list)
	if (v.IsField() || v.Kind() == types.ResultVar) && p.Name(v) != nil {
		made = p.Name(v)
	}
	for _, w := range p.Writes(v) {
		switch {
		case p.IsBuiltin(w.Value, "append") && p.AppendsToItself(facts.AsCall(w.Value)) != nil:
		case w.Access == facts.Set && w.Value == nil && facts.Is[*ast.ValueSpec](p.Parent(w.At)),
			w.Value != nil && p.HasNoRoom(w.Value):
			made = w.At
		case w.Access == facts.Address || v.IsField() || w.At.Pos() < list.Pos():
			return nil
		}
	}
	return made
}

// HasNoRoom reports whether e is an empty slice or map that has no capacity.
func (p *Pass) HasNoRoom(e ast.Expr) bool {
	if name, args := p.Builtin(e); name == "make" {
		room, known := p.Int(args[len(args)-1])
		return len(args) == 1 || known && room == 0
	}
	literal, ok := e.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0 || p.Types[e].IsNil()
}

// Clipped returns the x of an expression that gives x without spare room, or nil.
func (p *Pass) Clipped(e ast.Expr) ast.Expr {
	if slice, ok := ast.Unparen(e).(*ast.SliceExpr); ok && slice.Slice3 && slice.Low == nil && p.Same(slice.High, slice.Max) {
		return slice.X
	}
	if p.Calls(e, "slices.Clip", "slices.Clone", "bytes.Clone") {
		return facts.AsCall(e).Args[0]
	}
	return nil
}

// NeedsBox reports whether a value is more than an interface can hold in its pointer.
func (p *Pass) NeedsBox(t types.Type) bool {
	switch facts.Core(t).(type) {
	case *types.Basic, *types.Struct, *types.Array, *types.Slice:
		return p.Size(t) > 1
	}
	return facts.IsTypeParam(t)
}

// IsFreeConversion reports whether the compiler uses the text in place.
func (p *Pass) IsFreeConversion(call *ast.CallExpr) bool {
	switch parent := p.Parent(call).(type) {
	case *ast.IndexExpr:
		return p.Map(parent.X) != nil && p.Access(parent) == facts.Read
	case *ast.BinaryExpr, *ast.SwitchStmt:
		return true
	case *ast.RangeStmt:
		return facts.IsKind(facts.Element(p.TypeOf(call)), types.Byte)
	}
	return p.IsBuiltin(p.Parent(call), "len")
}

// LargeValue is the size from which a copy costs more than following a pointer.
const LargeValue = 128

// IsLogging reports whether a call logs, itself or through a small function of the user's.
func (p *Pass) IsLogging(call *ast.CallExpr) bool {
	return callsLogger(p, call) || IsLogWrapper(p, p.Target(call), 2)
}

func callsLogger(p *Pass, call *ast.CallExpr) bool {
	return p.Calls(call, "log.Print*", "log.Output", "log.Logger.Print*", "log.Logger.Output",
		"log/slog.Debug*", "log/slog.Info*", "log/slog.Warn*", "log/slog.Error*", "log/slog.Log", "log/slog.LogAttrs",
		"log/slog.Logger.Debug*", "log/slog.Logger.Info*", "log/slog.Logger.Warn*",
		"log/slog.Logger.Error*", "log/slog.Logger.Log*",
		"go.uber.org/zap.Logger.*", "go.uber.org/zap.SugaredLogger.*", "github.com/rs/zerolog.Event.*",
		"github.com/sirupsen/logrus.*", "k8s.io/klog*", "github.com/golang/glog.*")
}

// IsLogWrapper reports whether a function only passes its message on to a logger.
func IsLogWrapper(p *Pass, function ast.Node, depth int) bool {
	const longest = 3
	if function == nil || depth == 0 || len(facts.Body(function).List) > longest ||
		p.Signature(function).Results().Len() > 0 {
		return false
	}
	calls, _ := p.Callers(function)
	return len(calls) > 0 && facts.Has(function, func(call *ast.CallExpr) bool {
		return (callsLogger(p, call) || IsLogWrapper(p, p.Target(call), depth-1)) && (p.Signature(function).Variadic() ||
			slices.ContainsFunc(call.Args[:min(1, len(call.Args))], func(message ast.Expr) bool { return p.Local(message) != nil }) && len(facts.Body(function).List) == 1)
	})
}
