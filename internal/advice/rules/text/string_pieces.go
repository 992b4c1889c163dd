package text

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// StringPieces returns the rule string-pieces.
func StringPieces() rule.Rule {
	return rule.Rule{
		Name:    "string-pieces",
		Family:  rule.Text,
		Fix:     rule.ConditionalFix,
		Summary: "One text is made by way of several strings that are thrown away",
		Doc: `Each concatenation, strings.Join, formatted number and conversion to bytes allocates its result. When
only the last result is written, appended or returned, the others are garbage at once.

	buf = append(buf, "port: "...)
	buf = strconv.AppendInt(buf, port, 10)
	w.Write(buf)

A buffer that goes to an io.Writer is on the heap, so take it from a sync.Pool. One buffer that all goroutines share is
a data race, and nothing may use a pooled buffer after Put.`,
		Find: func(p *rule.Pass) {
			for e := range rule.Each[ast.Expr](p) {
				if !facts.Is[*ast.ParenExpr](e) && p.Types[e].IsValue() && (p.IsString(e) || p.Converted(e) != nil) {
					reportPieces(p, e)
				}
				if sum, ok := e.(*ast.BinaryExpr); ok && p.IsString(e) && !p.IsConstant(e) && p.IsBuiltin(p.Parent(e), "len") {
					p.Report(rule.Match{
						Node: e, Rewrite: edit.With(addLengths, sum), Claims: []rule.Claim{p.Claim(e, rule.Allocating("concat"))},
						Judge: rule.Say("The strings are joined only to take the length.", "Add their lengths."),
					}, e)
				}
			}
		},
	}
}

// endOf returns the advice for the last form of a text, and how many steps make it worth giving.
// That is 0 if e may be on the way to another.
func endOf(p *rule.Pass, e ast.Expr) (advice string, fewest int) {
	call, _ := p.Argument(e)
	t, s := parse(p.Program, p.IsConstant, unconverted(p.Program, e)), sinkOf(p.Program, e)
	switch {
	case call != nil && p.Converted(call) != nil, facts.Is[*ast.BinaryExpr](p.Parent(e)):
		return "", 0
	case s.kind == toBuffer, s.kind == toSlice:
		return withoutTemporaries(t, s), 1
	case call != nil && textWritten(p.Program, call) != nil && p.Calls(call, "bufio.*"):
		return withoutTemporaries(t, sink{kind: toBuffer}), 1
	case call != nil && textWritten(p.Program, call) != nil:
		return "Append the parts to one buffer, and write that. Take the buffer from a sync.Pool: " +
			"one that all goroutines share is a data race, and nothing may use it after Put.", 1
	case t.temporaries() > 1, t.temporaries() > 0 && p.Slice(e) != nil:
		return withoutTemporaries(t, sink{kind: toSlice}), 2
	case facts.Is[*ast.ReturnStmt](p.Parent(e)):
		return "Join the parts in one expression, or append them to one buffer.", 2
	}
	return "", 0
}

// unconverted returns the s of []byte(s), and any other expression as it is.
func unconverted(p *facts.Program, e ast.Expr) ast.Expr {
	if from := p.Converted(e); from != nil && p.IsString(from) {
		return unconverted(p, from)
	}
	return e
}

func reportPieces(p *rule.Pass, text ast.Expr) {
	advice, fewest := endOf(p, text)
	if fewest == 0 || !p.IsString(unconverted(p.Program, text)) {
		return
	}
	var steps []ast.Node
	collectSteps(p, text, &steps, map[ast.Node]bool{})
	count := len(steps)
	if fewest > 1 && p.IsString(text) &&
		slices.ContainsFunc(steps, func(step ast.Node) bool { return isFormatting(p, step) }) {
		count-- // "#" + strconv.Itoa(n) is as good as a person would make it
	}
	if count < fewest || len(steps) == 1 && p.Converted(steps[0]) != nil ||
		slices.ContainsFunc(steps, func(step ast.Node) bool { return p.Loop(step) != p.Loop(text) }) {
		return
	}
	var claims []rule.Claim
	for _, step := range steps {
		test := rule.Either(rule.Allocating("concat", "stringtoslice", "growslice"), rule.Directly("strings.Join"))
		if isFormatting(p, step) {
			test = copyOfResult
		}
		claims = append(claims, p.Claim(step, test))
	}
	why := "The text is made as a string of its own, only to be copied again."
	if len(steps) > 1 {
		why = fmt.Sprintf("The text is made in %d steps, and each copies what the last one made.", len(steps))
	}
	first := slices.MinFunc(steps, func(a, b ast.Node) int { return int(a.Pos() - b.Pos()) })
	p.Report(rule.Match{
		Node: text, Rewrite: edit.With(buildOnce, unconverted(p.Program, text)), Group: p.Func(text), Claims: claims,
		Judge: rule.Say(why, advice),
	}, first, text)
}

// isFormatting reports whether n makes a string that another function could append to a buffer.
func isFormatting(p *rule.Pass, n ast.Node) bool {
	return p.Calls(n, "fmt.Sprint*", "strconv.Itoa", "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatFloat",
		"strconv.Quote*", "time.Time.Format", "encoding/hex.EncodeToString")
}

// copyOfResult picks what such a function allocates for its string, and not the formatting.
func copyOfResult(s rule.Sample) bool {
	if rule.Directly("fmt.Sprint")(s) {
		return len(s.Calls) == 1 && s.Kind == rule.OnHeap ||
			len(s.Calls) > 1 && s.Calls[1] == "runtime.slicebytetostring"
	}
	isAllocating := s.Kind == rule.OnHeap || rule.Under("runtime.mallocgc", "runtime.slicebytetostring")(s)
	return isAllocating && rule.Directly("strconv.", "time.Time.Format", "encoding/hex.")(s)
}

// collectSteps finds the operations that allocate on the way to a text, within its function.
func collectSteps(p *rule.Pass, e ast.Expr, steps *[]ast.Node, seen map[ast.Node]bool) {
	e = ast.Unparen(e)
	if seen[e] || p.IsConstant(e) {
		return
	}
	seen[e] = true
	var parts []ast.Expr
	switch name, args := p.Builtin(e); {
	case p.IsString(e) && facts.Is[*ast.BinaryExpr](e):
		*steps, parts = append(*steps, e), facts.Operands(e, token.ADD)
	case isFormatting(p, e):
		*steps = append(*steps, e)
	case p.Converted(e) != nil && p.IsString(p.Converted(e)) && p.IsString(e):
		parts = []ast.Expr{p.Converted(e)}
	case p.Calls(e, "strings.Join"):
		*steps, parts = append(*steps, e), facts.AsCall(e).Args[:1]
	case p.Converted(e) != nil && p.IsString(p.Converted(e)) && p.Slice(e) != nil:
		*steps, parts = append(*steps, e), []ast.Expr{p.Converted(e)}
		if p.Allows(e, "go1.24") { // which joins strings straight into bytes
			parts = facts.Operands(parts[0], token.ADD)
		}
	case name == "append" && facts.IsBasic(facts.Element(p.TypeOf(e)), types.IsString):
		parts = args
	case facts.Is[*ast.CompositeLit](e) && p.Slice(e) != nil:
		parts = e.(*ast.CompositeLit).Elts
	case p.Local(e) != nil:
		for _, w := range p.Writes(p.Local(e)) {
			assign, ok := p.Parent(w.At).(*ast.AssignStmt)
			switch {
			case w.At.Pos() > e.Pos() || seen[w.At]:
			case w.Value != nil && len(p.Writes(p.Local(e))) > 1 &&
				p.Stmt(w.At) != p.Stmt(p.Name(p.Local(e))) && !p.Mentions(w.Value, p.Local(e)):
				// One of several alternatives: no step on the way to another.
			case w.Value != nil:
				parts = append(parts, w.Value)
			case ok && assign.Tok == token.ADD_ASSIGN:
				seen[w.At], *steps = true, append(*steps, assign)
				parts = append(parts, facts.Operands(assign.Rhs[0], token.ADD)...)
			}
		}
	}
	for _, part := range parts {
		collectSteps(p, part, steps, seen)
	}
}
