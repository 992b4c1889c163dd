package text

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// BytewiseCopy returns the rule bytewise-copy.
func BytewiseCopy() rule.Rule {
	return rule.Rule{
		Name:    "bytewise-copy",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "A text is copied a character at a time, also where nothing in it changes",
		Doc: `Code that escapes, cleans or cuts a text often leaves most of it as it is. A search finds the first character that
matters many times faster than a loop copies, and a string that needs no change needs no memory either.

	if !strings.ContainsAny(s, "<>&") {
		return s
	}

A range over a string turns invalid UTF-8 into U+FFFD, which a copy of whole runs does not.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				if c, ok := copyingAt(p.Program, call); ok && !c.hasShortCut() {
					reportCopying(p, c)
				}
			}
		},
	}
}

// A copying is a loop that adds some of a text's characters, as they are, to a buffer.
type copying struct {
	*facts.Program
	loop         ast.Stmt
	call         *ast.CallExpr // that adds one
	text, buffer ast.Expr
	character    ast.Expr
}

func copyingAt(p *facts.Program, call *ast.CallExpr) (c copying, ok bool) {
	c = copying{Program: p, call: call, loop: p.Loop(call), buffer: p.Receiver(call)}
	switch {
	case p.IsBuiltin(call, "append") && len(call.Args) == 2 && !call.Ellipsis.IsValid():
		c.buffer, c.character = call.Args[0], call.Args[1]
	case p.Calls(call, "strings.Builder.WriteByte", "strings.Builder.WriteRune", "bytes.Buffer.WriteByte", "bytes.Buffer.WriteRune"):
		c.character = call.Args[0]
	}
	if c.text = p.TextOfLoop(c.loop); c.character == nil || p.Var(c.text) == nil || p.Var(c.buffer) == nil {
		return c, false
	}
	return c, c.isCharacter(c.character) && !facts.DeclaredIn(p.Var(c.buffer), c.loop)
}

// isCharacter reports whether e is the one that a pass of the loop is at.
func (c copying) isCharacter(e ast.Expr) bool {
	var position *types.Var
	if ranged, ok := c.loop.(*ast.RangeStmt); ok && !facts.IsBlank(ranged.Value) && c.Var(e) == c.Var(ranged.Value) {
		return true
	} else if counter, ok := c.Counter(c.loop); ok {
		position = counter.Var
	} else if ranged != nil && !facts.IsBlank(ranged.Key) {
		position = c.Var(ranged.Key)
	}
	index, ok := c.Resolve(e).(*ast.IndexExpr)
	return ok && position != nil && c.Var(index.Index) == position && c.Same(index.X, c.text)
}

// hasShortCut reports whether the function may hand the text on as it is, before the loop or instead of the copy.
func (c copying) hasShortCut() bool {
	return slices.ContainsFunc(c.Refs(c.Var(c.text)), func(ref ast.Expr) bool {
		call, _ := c.Argument(ref)
		isHandedOn := facts.Is[*ast.ReturnStmt](c.Parent(ref)) || call != nil && textWritten(c.Program, call) != nil
		return isHandedOn && c.Func(ref) == c.Func(c.loop)
	})
}

func reportCopying(p *rule.Pass, c copying) {
	text, buffer := p.Show(c.text), p.Var(c.buffer)
	claims := []rule.Claim{p.Claim(c.loop, rule.Anything), p.Claim(p.Stmt(c.call), rule.Anything)}
	advice := "Search for the next character that matters, and write the run before it in one call."
	if facts.IsLocal(buffer) && buffer.Kind() == types.LocalVar {
		advice = "Search for the first character that matters. If there is none, use " + text +
			" itself, or a slice of it, which allocates nothing. Otherwise copy whole runs, into room for len(" + text + ")."
		allocating := rule.Either(rule.OfKind(rule.OnHeap), rule.Under("runtime.mallocgc", "runtime.growslice"))
		claims = append(claims, p.Claim(p.Stmt(p.Name(buffer)), allocating))
		for _, ref := range p.Refs(buffer) {
			if call, _ := p.Argument(ref); !facts.Within(ref, c.loop) && (p.Converted(call) != nil || p.MethodCall(ref) != nil) {
				claims = append(claims, p.Claim(p.Stmt(ref), rule.Either(rule.Allocating("slicebytetostring", "slicerunetostring"),
					rule.Directly("strings.(*Builder).", "bytes.(*Buffer)."))))
			}
		}
	}
	p.Report(rule.Match{
		Node: c.call, Rewrite: edit.With(returnUnchanged, c), Group: c.loop, Claims: claims,
		Judge: rule.Say("The loop copies "+text+" to "+buffer.Name()+" a character at a time, also where nothing in it changes.", advice),
	}, c.loop, c.call)
}
