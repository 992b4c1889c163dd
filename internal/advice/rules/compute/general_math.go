package compute

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// GeneralMath returns the rule general-math.
func GeneralMath() rule.Rule {
	return rule.Rule{
		Name:    "general-math",
		Family:  rule.Compute,
		Fix:     rule.ConditionalFix,
		Summary: "A general function of package math is called for a simple case",
		Doc: `math.Pow tests for a dozen special cases and then loops, and Min, Max and Mod mind NaN and the sign of zero.
A square, a power of 2 or 10, and arithmetic on integers need none of that.

	dx*dx + dy*dy    // not math.Pow(dx, 2) + math.Pow(dy, 2)

A product can differ from Pow in its last bit. Integers can overflow where floats do not.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("math.Pow", "math.Min", "math.Max", "math.Mod") {
				if advice := simplerThan(p, call); advice != "" {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(multiply, call), Group: p.Func(call),
						Claims: []rule.Claim{p.Claim(call, rule.Directly("math."))},
						Judge: rule.Say(p.ShowCallee(call)+" is made for any two floats, and these are a simple case.",
							advice),
					}, call)
				}
			}
		},
	}
}

// simplerThan returns the advice for a call, or "".
func simplerThan(p *rule.Pass, call *ast.CallExpr) string {
	if len(call.Args) < 2 {
		return ""
	}
	x, y := call.Args[0], call.Args[1]
	switch isPow := p.Calls(call, "math.Pow"); {
	case isPow && (equals(p.Program, y, 2) || equals(p.Program, y, 3)):
		return "Multiply. The result can differ in its last bit."
	case isPow && equals(p.Program, x, 2) && isWhole(p, y):
		return "Shift an integer, or use math.Ldexp."
	case isPow && equals(p.Program, x, 10) && isWhole(p, y):
		return "Keep an integer that is multiplied by 10 in each step, or use math.Pow10, which has a table."
	case !isPow && isWhole(p, x) && isWhole(p, y):
		return "Stay with integers: use %, a comparison" + p.Since("go1.21", call, ", min or max.", ".")
	}
	return ""
}

func equals(p *facts.Program, e ast.Expr, n int64) bool {
	return p.IsConstant(e) && constant.Compare(p.Types[e].Value, token.EQL, constant.MakeInt64(n))
}

// isWhole reports whether a float is made of integers.
func isWhole(p *rule.Pass, e ast.Expr) bool {
	if p.Calls(e, "math.Min", "math.Max") {
		return simplerThan(p, facts.AsCall(e)) != ""
	} else if from := p.Converted(e); from != nil {
		return facts.IsBasic(p.TypeOf(from), types.IsInteger)
	}
	return p.IsConstant(e) && constant.ToInt(p.Types[e].Value).Kind() == constant.Int
}

const squareSource = `// %[1]s returns x*x. The conversion keeps the compiler from fusing that with an addition.
func %[1]s(x float64) float64 { return float64(x * x) }`

// multiply accepts a square. Pow rounds that just as a product does, unless it is subnormal.
func multiply(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil && d.Calls(call, "math.Pow"), "only a square is rewritten")
	d.Require(equals(d.Program, call.Args[1], 2) && d.IsInlinable(call.Args[1]), "only a square is rewritten")
	d.Summary = "multiply in place of math.Pow"
	d.Provided("neither the last bit of a square below 1e-308 nor the sign of a NaN matters")
	d.Replace(facts.Stretch(call.Pos(), call.Lparen), d.Function(call, "square", squareSource))
	d.Replace(facts.Stretch(call.Args[0].End(), call.Rparen), "")
}
