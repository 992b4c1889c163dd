package once

import (
	"go/ast"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// RepeatedOpen returns the rule repeated-open.
func RepeatedOpen() rule.Rule {
	return rule.Rule{
		Name:    "repeated-open",
		Family:  rule.Once,
		Summary: "One file is opened several times",
		Doc: `Opening a file walks its path in the kernel, and closing it is another system call. The rule knows a name that
is the same for each call, and one name that a function opens twice, itself or through its helpers.

	data, err := os.ReadFile(path)
	kind, lines := detect(data), count(data)

What is read once does not follow later changes to the file.`,
		Find: func(p *rule.Pass) {
			var earlier []opening
			for call := range rule.Each[*ast.CallExpr](p) {
				o := openingAt(p, call, 2)
				if o.path == nil {
					continue
				}
				why, advice := "", ""
				isField := p.Var(o.path) != nil && p.Var(o.path).IsField() // of another struct each time, as likely as not
				if o.open == call && !isField && !p.File(call).IsTest() && whereOnce(p, call, o.path) != "" {
					why = p.Show(o.path) + " names the same file each time, and it is opened again for each."
					advice = "Read or open it " + whereOnce(p, call, o.path) + "."
				}
				for _, first := range earlier {
					if first.isRepeatedBy(p, o) {
						why = "The file " + p.Show(o.path) + " is opened at " + p.Where(first.open) + ", and again at " +
							p.Where(o.open) + "."
						advice = "Open it once and pass the file or its bytes on; Seek goes back to the start."
					}
				}
				earlier = append(earlier, o)
				if why != "" {
					opens := rule.Under("os.Open", "os.ReadFile", "io/ioutil.ReadFile")
					p.Report(rule.Match{
						Node: call, Claims: []rule.Claim{p.Claim(call, opens.And(p.Into(call))).WithCallees()},
						Judge: rule.Say(why, advice+" Later changes to the file may then be missed."),
					}, call)
				}
			}
		},
	}
}

// An opening is a call that leads to a file being opened for reading.
type opening struct {
	call, open *ast.CallExpr
	path       ast.Expr // as the call has it
}

func openingAt(p *rule.Pass, call *ast.CallExpr, depth int) opening {
	if p.Calls(call, "os.Open", "os.ReadFile", "io/ioutil.ReadFile") {
		return opening{call, call, call.Args[0]}
	}
	if depth == 0 || p.Target(call) == nil {
		return opening{}
	}
	for inner := range facts.All[*ast.CallExpr](p.Target(call)) {
		o := openingAt(p, inner, depth-1)
		for i, arg := range call.Args {
			if v := p.Parameter(call, i); v != nil && o.path != nil && p.Var(o.path) == v {
				return opening{call, o.open, arg}
			}
		}
	}
	return opening{}
}

// isRepeatedBy reports whether a later call, which is in no other branch, opens the same file.
func (o opening) isRepeatedBy(p *rule.Pass, later opening) bool {
	scope := p.Parent(p.Stmt(o.call))
	if facts.Is[*ast.IfStmt](scope) {
		scope = p.Parent(scope)
	}
	return facts.Within(later.call, scope) && p.Same(o.path, later.path) &&
		p.SeemsInvariant(o.path, facts.Stretch(o.call.End(), later.call.Pos()))
}
