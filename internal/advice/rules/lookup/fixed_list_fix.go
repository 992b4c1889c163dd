package lookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// fixedList returns the literal of an unexported package-level list of constants that is only read, or nil.
func fixedList(p *facts.Program, list ast.Expr) *ast.CompositeLit {
	v := p.Var(list)
	if v == nil || v.Kind() != types.PackageVar || p.Slice(list) == nil {
		return nil
	}
	literal, ok := p.Value(v).(*ast.CompositeLit)
	if !ok || len(literal.Elts) == 0 || slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { return !p.IsPortable(e) }) {
		return nil
	}
	for _, ref := range p.Refs(v) {
		parent := p.Parent(ref)
		index, isIndex := parent.(*ast.IndexExpr)
		isRead := isIndex && p.Access(index) == facts.Read || facts.Is[*ast.RangeStmt](parent) ||
			p.IsBuiltin(parent, "len") || p.Calls(parent, "slices.Contains", "slices.Index", "strings.Join")
		if !isRead {
			return nil
		}
	}
	return literal
}

// searchFixedList accepts a loop over such a list that ends at its first match, and has no other use for the element.
func searchFixedList(d *edit.Draft, s scan) {
	loop, ok := s.loop.(*ast.RangeStmt)
	d.Require(ok && loop.Tok == token.DEFINE && facts.IsBlank(loop.Key) && d.Var(s.item) == d.Var(loop.Value),
		"the loop needs the position")
	d.Require(len(d.Refs(d.Var(loop.Value))) == 1, "the loop needs the element")
	d.Require(len(s.conditions) == 1 && s.found == s.test.Body && facts.Terminates(s.found), "the loop goes on after a match")
	d.Require(d.Effects(s.sought).IsPure(), "%s may differ from one element to the next", s.sought)
	d.RequireListed(loop)
	for _, jump := range d.Jumps(loop) {
		if branch, ok := jump.(*ast.BranchStmt); ok && d.BranchTarget(branch) == ast.Node(loop) {
			d.Require(branch.Tok == token.BREAK && jump == lastOf(s.found), "the loop goes on after a match")
			d.Remove(jump)
		}
	}
	d.Replace(facts.Stretch(loop.Pos(), s.found.Lbrace), "if "+membership(d, s.collection, s.sought)+" ")
	d.Replace(facts.Stretch(s.found.End(), loop.End()), "")
}

// membership spells a test for an element of a fixed list. If nothing else needs the list, it becomes a switch.
func membership(d *edit.Draft, list, sought ast.Expr) string {
	v, literal := d.Var(list), fixedList(d.Program, list)
	d.Require(facts.IsBasic(d.Slice(list).Elem(), types.IsString|types.IsInteger), "its elements are no strings or integers")
	d.Require(d.File(literal) == d.File(list) || d.File(literal).IsAlwaysBuilt(), "the list is in a file that some builds lack")
	d.RequireNoInitialiserWaits(list)

	decl, at := d.TopLevel(literal).(*ast.GenDecl), d.FileScope(literal)
	element, name := d.TypeText(d.Slice(list).Elem(), at), "in"+edit.Capitalised(v.Name())
	if len(d.Refs(v)) > 1 || decl.Lparen.IsValid() || len(decl.Specs[0].(*ast.ValueSpec).Names) > 1 || hasRepeats(d, literal) {
		d.Summary = "look it up in a set"
		set := d.Helper(literal, "set of "+v.Name(), func() string {
			set := d.GlobalName(list, nil, name)
			d.InsertBelow(decl, d.Code(at, `var %[1]s = func() map[%[2]s]bool {
				%[4]s := make(map[%[2]s]bool, len(%[3]s))
				for _, item := range %[3]s {
					%[4]s[item] = true
				}
				return %[4]s
			}()`, set, element, v.Name(), d.LocalName(literal, "set")))
			return set
		})
		return set + "[" + d.Text(sought) + "]"
	}

	name = d.GlobalName(list, nil, name)
	d.Summary = "test it with a switch"
	last, parameter := literal.Elts[len(literal.Elts)-1], d.LocalName(literal, "item")
	if decl.Doc != nil { // which speaks of a list, by its name
		heading := "// " + name + " reports whether " + parameter + " is in the list " + v.Name() + ".\n//\n"
		d.Splice(decl.Doc.Pos(), decl.Doc.Pos(), heading)
	}
	d.Replace(facts.Stretch(decl.Pos(), literal.Elts[0].Pos()),
		d.Code(at, "func %s(%s %s) bool {\nswitch %[2]s {\ncase ", name, parameter, element))
	var remarks []string
	for _, comment := range d.CommentsIn(facts.Stretch(last.End(), decl.End())) {
		remarks = append(remarks, " "+comment.Text)
	}
	d.Splice(last.End(), decl.End(), ":"+strings.Join(remarks, "\n")+d.Code(at, "\nreturn true\n}\nreturn false\n}"))
	return name + "(" + d.Text(sought) + ")"
}

func hasRepeats(d *edit.Draft, literal *ast.CompositeLit) bool {
	seen := map[string]bool{}
	for _, e := range literal.Elts {
		seen[d.Types[e].Value.ExactString()] = true
	}
	return len(seen) < len(literal.Elts)
}
