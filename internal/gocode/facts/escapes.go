package facts

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
)

// An Escape is a note on a value that goes to the heap, in the terms of the source.
type Escape struct {
	Value string
	Chain []string // such as "passed to fmt.Sprintf as any"
}

// KeptByCallee is the chain of a value that never leaves the inlined call that makes it.
const KeptByCallee = "kept by that call"

func (e Escape) String() string {
	if len(e.Chain) == 0 {
		return e.Value + " is on the heap"
	}
	return e.Value + " is " + strings.Join(e.Chain, ", then ")
}

// Escape reads a note of the kind Escapes or Moved. The compiler's account has
// its own temporaries and the bodies of inlined calls, so the words come from
// the syntax at each of its steps.
func (p *compiler) Escape(note gotool.Note) Escape {
	const longestChain = 3
	e, made := Escape{Value: p.Subject(note)}, p.nodeAt(note.Place)
	for i, step := range note.Flow {
		words, at := "", p.nodeAt(step.Place)
		switch keeper := p.outlivedBy(made, at); {
		case keeper != nil && note.Kind == gotool.Escapes:
			e.Chain = append(e.Chain, "kept in "+keeper.Name()+", which outlives this pass of the loop")
			return e // that suffices, wherever it goes next
		case step.How == "too large for stack":
			words = "too large for the stack"
		case step.How == "non-constant size":
			words = "of a size that the compiler does not know"
		case strings.HasPrefix(step.How, "captured by"):
			words = "captured by a closure"
		case step.How == "spill", step.How == "address-of", at == nil:
		case step.Place == note.Place && p.isInlinedAt(note.Place) && !p.isBoxed(note): // still inside the callee
		default:
			words = p.describeStep(at, note.Flow[:i+1], i == len(note.Flow)-1)
		}
		if words != "" && !slices.ContainsFunc(e.Chain, func(said string) bool { return strings.HasPrefix(said, words) }) {
			e.Chain = append(e.Chain, words)
		}
	}
	if e.Chain == nil && p.isInlinedAt(note.Place) {
		e.Chain = []string{KeptByCallee}
	}
	if len(e.Chain) > longestChain {
		e.Chain = slices.Delete(e.Chain, longestChain-1, len(e.Chain)-1)
	}
	return e
}

// outlivedBy returns the variable that a statement assigns, if that is declared outside the loop which made a value.
func (p *compiler) outlivedBy(made, statement ast.Node) *types.Var {
	assign, ok := statement.(*ast.AssignStmt)
	if !ok || made == nil || len(assign.Lhs) != 1 || p.Loop(made) == nil {
		return nil
	}
	if v := p.Local(assign.Lhs[0]); v != nil && !DeclaredIn(v, Body(p.Loop(made))) {
		return v
	}
	return nil
}

// isBoxed reports whether a note is on the result of a call, as it goes into an interface.
func (p *compiler) isBoxed(note gotool.Note) bool { return strings.HasPrefix(note.Subject, "~r") }

// Subject names what a note is about.
func (p *compiler) Subject(note gotool.Note) string {
	const longest = 60
	subject := note.Subject
	at := p.nodeAt(note.Place)
	switch call, isCall := at.(*ast.CallExpr); {
	case subject == "... argument" && isCall:
		return "the list of arguments to " + shortCallee(call)
	case subject == "append" && p.IsBuiltin(at, "append"):
		return "the slice that " + types.ExprString(call.Args[0]) + " grows into"
	case isCall && p.isInlinedAt(note.Place) && !p.isBoxed(note):
		subject = strings.NewReplacer("append", "a slice", "func literal", "a closure").Replace(subject) +
			" in " + shortCallee(call)
	case subject == "func literal":
		return "the closure"
	case Is[ast.Expr](at) && p.Converted(p.Parent(at)) == at && !p.isBoxed(note) &&
		types.ExprString(at.(ast.Expr)) != subject:
		subject = types.ExprString(p.Parent(at).(ast.Expr)) // the compiler puts a conversion at its operand
	case Is[ast.Expr](at) && note.Kind != gotool.Moved:
		subject = types.ExprString(at.(ast.Expr))
	}
	if runes := []rune(subject); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return subject
}

// shortCallee leaves out a receiver that is a call itself.
func shortCallee(call *ast.CallExpr) string {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && Contains[*ast.CallExpr](method.X) {
		return method.Sel.Name
	}
	return strings.Replace(types.ExprString(ast.Unparen(call.Fun)), "_Cfunc_", "C.", 1)
}

func (p *compiler) isInlinedAt(at gotool.Place) bool {
	return slices.ContainsFunc(p.Notes(at.File, at.Line), func(n gotool.Note) bool {
		return n.Kind == gotool.Inlined && n.Place == at
	})
}

func (p *compiler) describeStep(at ast.Node, flow []gotool.Step, isLast bool) string {
	how := flow[len(flow)-1].How
	switch at := at.(type) {
	case *ast.ReturnStmt:
		return "returned"
	case *ast.SendStmt:
		return "sent on " + types.ExprString(at.Chan)
	case *ast.GoStmt:
		return "run as a goroutine"
	case *ast.DeferStmt:
		return "deferred in a loop"
	case *ast.CompositeLit:
		if at.Type != nil && strings.HasSuffix(how, "element") || strings.HasPrefix(how, "map literal") {
			return "put in a " + types.TypeString(p.TypeOf(at), (*types.Package).Name)
		}
	case *ast.IndexExpr:
		if how == "key of map put" {
			return "used as a key of " + types.ExprString(at.X)
		}
	case *ast.AssignStmt:
		if target := at.Lhs[0]; len(at.Lhs) == 1 && p.Local(target) == nil {
			return "stored in " + types.ExprString(target)
		} else if len(at.Lhs) == 1 && isLast {
			return "kept in " + types.ExprString(target) + ", which outlives it"
		}
	case *ast.CallExpr:
		return p.describeCall(at, flow)
	}
	return ""
}

func (p *compiler) describeCall(call *ast.CallExpr, flow []gotool.Step) string {
	how := flow[len(flow)-1].How
	switch {
	case p.Converted(call) != nil, how == "interface-converted", p.IsBuiltin(call, "make", "new"):
		return ""
	case p.IsBuiltin(call, "append"):
		if made := p.nodeAt(flow[0].Place); how == "appendee arg" || made == nil || made == call || Within(made, call.Args[0]) {
			return ""
		}
		return "appended to " + types.ExprString(call.Args[0])
	}
	words := "passed to " + shortCallee(call)
	for _, step := range flow {
		if e, ok := p.nodeAt(step.Place).(ast.Expr); ok && p.Parent(e) == call && IsInterface(p.Wanted(e)) && !IsInterface(p.TypeOf(e)) {
			return words + " as " +
				strings.Replace(types.TypeString(p.Wanted(e), (*types.Package).Name), "interface{}", "any", 1)
		}
	}
	if receiver := p.Receiver(call); receiver != nil && IsInterface(p.TypeOf(receiver)) {
		return words + ", a method of an interface"
	} else if p.Var(call.Fun) != nil {
		return words + ", a function value"
	}
	return words
}

// IsNeverAllocated reports whether a note is on something that is never allocated, as a
// constant or an empty literal, or is in a wrapper that the compiler wrote.
func (p *compiler) IsNeverAllocated(note gotool.Note) bool {
	at := p.nodeAt(note.Place)
	literal, isLiteral := at.(*ast.CompositeLit)
	isEmptySlice := isLiteral && len(literal.Elts) == 0 && p.Slice(literal) != nil
	if isEmptySlice || Is[*ast.FuncDecl](p.Parent(at)) {
		return true
	}
	_, err := strconv.Unquote(note.Subject)
	return err == nil || Is[ast.Expr](at) && p.IsConstant(at.(ast.Expr))
}
