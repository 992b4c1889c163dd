package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// A cutting is a split on its way to becoming one Cut for each part.
type cutting struct {
	split
	parts        map[int]string
	found, count string // whether there is a second part, and how many there are
}

// cut accepts a split whose parts are read only where they exist. v holds its result, or is nil.
func (s split) cut(v *types.Var) {
	separator, _ := s.String(s.call.Args[1])
	s.Require(separator != "" && s.IsPortable(s.call.Args[1]) && s.areAllPresent(), "Cut would not do the same")
	s.Summary = "cut the string, without a slice"
	if length := s.Parent(s.call); v == nil && s.limit < 0 && s.IsBuiltin(length, "len") {
		count := s.Code(s.call.Pos(), "strings.Count(%s, %s) + 1", s.call.Args[0], s.call.Args[1])
		if _, _, isCompared := s.comparisonAt(s.Parent(length)); !isCompared {
			count = "(" + count + ")"
		}
		s.Replace(length, count)
		return
	}

	c := cutting{split: s, parts: map[int]string{}}
	stmt := s.Stmt(s.call)
	if assign, ok := stmt.(*ast.AssignStmt); v == nil && ok && len(assign.Rhs) == 1 &&
		assign.Rhs[0] == s.Parent(s.call) {
		if _, isFirst := s.indexAt(s.call); isFirst && (assign.Tok == token.DEFINE || assign.Tok == token.ASSIGN) {
			s.Replace(stmt, s.Code(s.call.Pos(), "%s, _, _ %s %s(%s, %s)",
				assign.Lhs[0], assign.Tok, s.cutFunction(), s.call.Args[0], s.call.Args[1]))
			return
		}
	}
	var absorbed []ast.Node
	for _, use := range s.uses {
		if v != nil && c.absorb(s.Stmt(use)) {
			absorbed = append(absorbed, s.Stmt(use))
		}
	}
	for _, use := range s.uses {
		if !slices.Contains(absorbed, ast.Node(s.Stmt(use))) {
			c.replaceUse(use)
		}
	}
	switch lines := c.statements(); {
	case v == nil:
		s.MoveBefore(statementAround(s.Draft, s.call, s.call.Args[0]), lines)
	case s.Definition(v) == nil: // the head of an if or a switch
		s.Require(!strings.Contains(lines, "\n"), "there is room for only one statement")
		s.Replace(stmt, lines)
	default:
		s.Replace(s.Definition(v), lines)
	}
}

const cutSource = `// %[1]s is strings.Cut, which came with Go 1.18.
func %[1]s(s, separator string) (before, after string, found bool) {
	if i := strings.Index(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):], true
	}
	return s, "", false
}`

func (s split) cutFunction() string {
	if s.Allows(s.call, "go1.18") {
		return s.Code(s.call.Pos(), "strings.Cut")
	}
	return s.Function(s.call, "cut", cutSource)
}

// absorb removes a statement such as "key, value := parts[0], parts[1]", so that Cut declares those names.
func (c *cutting) absorb(s ast.Stmt) bool {
	assign, ok := s.(*ast.AssignStmt)
	if _, i := c.Siblings(s); !ok || i < 0 || len(assign.Lhs) != len(assign.Rhs) || c.HasComment(s) {
		return false
	}
	names := map[int]string{}
	for i, target := range assign.Lhs {
		part, isPart := assign.Rhs[i].(*ast.IndexExpr)
		v := c.Local(target)
		if !isPart || !slices.Contains(c.uses, part.X) || v == nil || c.Value(v) != ast.Expr(part) {
			return false
		}
		index, ok := c.indexAt(part.X)
		if !ok || cmp.Or(c.parts[index], names[index]) != "" || facts.Has(c.TopLevel(s), func(other *ast.Ident) bool {
			namesake := c.Var(other)
			return other.Name == v.Name() && namesake != v && (namesake == nil || !namesake.IsField())
		}) {
			return false
		}
		names[index] = v.Name()
	}
	maps.Copy(c.parts, names)
	c.Remove(s)
	return true
}

func (c *cutting) replaceUse(use ast.Expr) {
	if i, ok := c.indexAt(use); ok {
		c.Require(i < mostParts, "many parts are used")
		if c.parts[i] == "" {
			c.parts[i] = c.LocalName(c.call, c.namesFor(i)...)
		}
		c.Replace(c.Parent(use), c.parts[i])
		return
	}
	length := c.Parent(use)
	if !c.IsBuiltin(length, "len") {
		c.RefuseAt(use, "the whole slice is needed")
	}
	test := c.Parent(length)
	if c.dropNeedlessTest(test) {
		return
	}
	if c.asksForSecond(test) {
		if c.found == "" {
			c.found = c.LocalName(c.call, "ok", "found")
		}
		if op, count, _ := c.comparisonAt(test); compare(1, op, count) {
			c.Replace(test, "!"+c.found)
		} else {
			c.Replace(test, c.found)
		}
		return
	}
	if c.count == "" {
		c.count = c.LocalName(c.call, "count", "numParts")
	}
	c.Replace(length, c.count)
}

// dropNeedlessTest unwraps the body of "if len(parts) > 0", as there always is a first part.
func (c *cutting) dropNeedlessTest(test ast.Node) bool {
	op, count, isConstant := c.comparisonAt(test)
	check, ok := c.Parent(test).(*ast.IfStmt)
	asksForAny := count == 0 && (op == token.GTR || op == token.NEQ) || count <= 1 && op == token.GEQ
	if !ok || !isConstant || !asksForAny {
		return false
	}
	body := check.Body.List
	if _, i := c.Siblings(check); i < 0 || check.Init != nil || check.Else != nil || len(body) != 1 ||
		c.HasComment(check) {
		return false
	}
	if assign, ok := body[0].(*ast.AssignStmt); !ok || assign.Tok == token.DEFINE {
		return false
	}
	c.Replace(facts.Stretch(check.Pos(), body[0].Pos()), "")
	c.Replace(facts.Stretch(body[0].End(), check.End()), "")
	return true
}

// namesFor returns names for a part, the most telling first.
func (c *cutting) namesFor(part int) (names []string) {
	for _, use := range c.uses {
		if i, ok := c.indexAt(use); ok && i == part {
			if name := c.NameFromUse(c.Parent(use).(ast.Expr)); name != "" {
				return []string{name, name + "Text"}
			}
		}
	}
	if c.limit == 2 {
		names = append(names, [...]string{"before", "after"}[part])
	}
	return append(names, [mostParts]string{"first", "second", "third", "fourth"}[part])
}

// asksForSecond reports whether a comparison of the length tells only one part from several.
func (c *cutting) asksForSecond(test ast.Node) bool {
	op, count, ok := c.comparisonAt(test)
	if !ok || !types.Identical(types.Default(c.TypeOf(test.(ast.Expr))), types.Typ[types.Bool]) || count > 2 {
		return false
	}
	return compare(1, op, count) != compare(2, op, count) &&
		(c.limit == 2 || compare(2, op, count) == compare(3, op, count))
}

// statements spells those that declare the parts, the flag and the count.
func (c *cutting) statements() string {
	cuts := 0
	for i := range c.parts {
		cuts = max(cuts, i+1)
	}
	if c.found != "" {
		cuts = max(cuts, 1)
	}
	c.Require(cuts > 0 || c.count != "", "nothing of the parts is used")
	c.Require(cuts <= 2*mostParts, "many parts are used")
	if cuts == c.limit {
		cuts-- // SplitN's last part is all that the last Cut leaves
	}
	at, text, separator := c.call.Pos(), c.Text(c.call.Args[0]), c.call.Args[1]
	var lines []string
	if c.count != "" && cuts > 0 && !facts.Is[*ast.Ident](c.call.Args[0]) {
		name := c.LocalName(c.call, "text", "whole")
		lines, text = append(lines, name+" := "+text), name
	}
	if c.count != "" {
		count := c.Code(at, "strings.Count(%s, %s) + 1", text, separator)
		if c.limit > 0 {
			c.Require(c.Allows(c.call, "go1.21"), "min needs Go 1.21")
			count = c.Code(at, "min(%s, %s)", count, strconv.Itoa(c.limit))
		}
		lines = append(lines, c.count+" := "+count)
	}
	rest, found := "", cmp.Or(c.found, "_")
	for i := range cuts {
		after, operator := "_", ":="
		switch {
		case i == c.limit-2 && c.parts[i+1] != "":
			after = c.parts[i+1]
		case i == cuts-1:
		case rest == "":
			rest = c.LocalName(c.call, "rest", "remainder")
			after = rest
		case c.parts[i] == "":
			after, operator = rest, "="
		default:
			after = rest
		}
		lines = append(lines, c.Code(at, "%s, %s, %s %s "+c.cutFunction()+"(%s, %s)",
			cmp.Or(c.parts[i], "_"), after, found, operator, text, separator))
		text, found = rest, "_"
	}
	return strings.Join(lines, "\n")
}
