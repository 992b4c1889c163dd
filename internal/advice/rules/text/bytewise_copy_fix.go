package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// returnUnchanged accepts an empty buffer, a loop over all of a string, and a return of the buffer's text, with
// nothing between them. It puts a search before them, with the tests that the loop makes on its way to the copy.
func returnUnchanged(d *edit.Draft, c copying) {
	c.Program = d.Program
	text := d.Local(c.text)
	d.Require(d.IsUnaliased(text) && facts.IsPlainString(text.Type()) && !d.WrittenIn(text, c.loop),
		"%s is not a string of the function's own", c.text)
	first := requireOnlyCopy(d, c)
	requireEveryCharacter(d, c)

	body := facts.Body(c.loop).List
	if v := d.Local(c.character); v != nil && d.Definition(v) == ast.Node(body[0]) {
		body = body[1:]
	}
	s := search{Draft: d, c: c}
	s.follow(body)
	d.Require(len(s.tests) > 0, "the loop changes nothing")
	d.Summary = "return the string as it is if nothing in it changes"
	d.InsertBefore(first, "if "+s.findsNothing(first.Pos())+" {\nreturn "+text.Name()+"\n}")
}

// requireOnlyCopy returns the declaration of the buffer.
func requireOnlyCopy(d *edit.Draft, c copying) ast.Stmt {
	buffer := d.Local(c.buffer)
	definition, _ := d.Definition(buffer).(ast.Stmt)
	list, at := d.Siblings(c.loop)
	start := slices.Index(list, definition)
	d.Require(start >= 0 && at+1 < len(list), "the buffer is not declared just before the loop")
	d.Require(d.MeansTheSameAt(c.text, definition.Pos()), "the text is not known before the buffer")
	requireSize := func(size ast.Expr) {
		d.Require(d.Effects(size).IsInert() && isSumOfLengths(d, size), "working out %s may panic", size)
	}
	d.Require(!facts.Is[*types.Pointer](facts.Core(buffer.Type())), "the buffer may be nil")
	value, _ := d.Assigned(d.Name(buffer))
	literal, isLiteral := value.(*ast.CompositeLit)
	if _, args := d.Builtin(value); d.IsBuiltin(value, "make") && d.IsZero(args[1]) {
		requireSize(args[len(args)-1])
	} else {
		d.Require(value == nil || isLiteral && len(literal.Elts) == 0, "the buffer may not start empty")
	}
	for _, s := range list[start+1 : at] {
		grow, ok := s.(*ast.ExprStmt)
		d.Require(ok && d.Calls(grow.X, "strings.Builder.Grow", "bytes.Buffer.Grow"), "other code comes before the loop")
		d.Require(d.Var(d.Receiver(facts.AsCall(grow.X))) == buffer, "other code comes before the loop")
		requireSize(facts.AsCall(grow.X).Args[0])
	}

	last, ok := list[at+1].(*ast.ReturnStmt)
	d.Require(ok && len(last.Results) == 1, "the buffer is not returned right after the loop")
	result := facts.AsCall(last.Results[0])
	isText := d.Calls(result, "strings.Builder.String", "bytes.Buffer.String") && d.Var(d.Receiver(result)) == buffer ||
		result != nil && d.Var(d.Converted(result)) == buffer && facts.IsPlainString(d.TypeOf(result))
	d.Require(isText, "the buffer is not returned right after the loop")
	return definition
}

// isSumOfLengths reports whether a size only adds and multiplies lengths, and constants that are not negative.
func isSumOfLengths(d *edit.Draft, size ast.Expr) bool {
	if value, ok := d.PortableInt(size); ok {
		return value >= 0
	}
	if sum, ok := ast.Unparen(size).(*ast.BinaryExpr); ok && (sum.Op == token.ADD || sum.Op == token.MUL) {
		return isSumOfLengths(d, sum.X) && isSumOfLengths(d, sum.Y)
	}
	return d.IsBuiltin(size, "len")
}

// requireEveryCharacter refuses unless the loop goes through the whole text, and the copy is of the same width.
func requireEveryCharacter(d *edit.Draft, c copying) {
	if ranged, ok := c.loop.(*ast.RangeStmt); ok {
		isByteOfRunes := d.IsString(ranged.X) && facts.IsKind(d.TypeOf(c.character), types.Byte)
		d.Require(ranged.Tok == token.DEFINE && !isByteOfRunes, "the loop skips some bytes")
		isValue := !facts.IsBlank(ranged.Value) && d.Var(c.character) == d.Var(ranged.Value)
		d.Require(d.Converted(ranged.X) == nil || isValue || isBytes(d.TypeOf(ranged.X)), "the loop skips some bytes")
	} else {
		counter, ok := d.Counter(c.loop)
		d.Require(ok && d.IsZero(counter.From) && !counter.Inclusive, "the loop skips some bytes")
	}
	if d.IsBuiltin(c.call, "append") {
		d.Require(d.Var(d.Destination(c.call, 0)) == d.Var(c.buffer), "the copy goes elsewhere")
	}
}

// A search is the tests of which one must hold for the loop to do more than copy a character.
type search struct {
	*edit.Draft
	c     copying
	tests []string
	set   []rune // the characters for which they hold, if each compares with one
}

// follow goes the way that some statements take while all tests fail. That must lead to the copy, and nothing else.
func (s *search) follow(list []ast.Stmt) {
	s.Require(len(list) > 0, "not every character is copied")
	if s.isCopy(list) {
		return
	}
	switch first, rest := list[0], list[1:]; first := first.(type) {
	case *ast.IfStmt:
		s.Require(first.Init == nil, "the loop does more than test and copy")
		if s.isCopy(first.Body.List) && (len(rest) == 0 || len(first.Body.List) > 1) {
			s.add("!("+s.spell(first.Cond)+")", nil)
			return
		}
		s.addEach(first.Cond)
		if first.Else != nil {
			rest = slices.Insert(slices.Clone(rest), 0, first.Else)
		}
		s.follow(rest)
	case *ast.BlockStmt:
		s.follow(slices.Concat(first.List, rest))
	case *ast.SwitchStmt:
		s.Require(first.Init == nil && (first.Tag == nil || s.c.isCharacter(first.Tag)), "the loop does more than test and copy")
		for _, clause := range first.Body.List {
			clause := clause.(*ast.CaseClause)
			if clause.List == nil {
				rest = slices.Concat(clause.Body, rest)
			}
			for _, e := range clause.List {
				if first.Tag == nil {
					s.addEach(e)
				} else {
					s.add(s.spell(first.Tag)+" == "+s.spell(e), e)
				}
			}
		}
		s.follow(rest)
	default:
		s.RefuseAt(first, "the loop does more than test and copy")
	}
}

func (s *search) isCopy(list []ast.Stmt) bool {
	if len(list) == 0 || list[0] != s.Stmt(s.c.call) || len(list) > 2 {
		return false
	}
	next, isJump := list[len(list)-1].(*ast.BranchStmt)
	isAll := s.Parent(s.c.call) == ast.Node(list[0]) && (facts.Is[*ast.ExprStmt](list[0]) || s.isPlainAssignment(list[0]))
	return isAll && (len(list) == 1 || isJump && next.Tok == token.CONTINUE && next.Label == nil)
}

// isPlainAssignment accepts "buffer = ..." and "_, _ = ...".
func (s *search) isPlainAssignment(statement ast.Stmt) bool {
	assign, ok := statement.(*ast.AssignStmt)
	return ok && len(assign.Rhs) == 1 && !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool {
		return !facts.IsBlank(e) && s.Var(e) != s.Var(s.c.buffer)
	})
}

func (s *search) addEach(condition ast.Expr) {
	for _, e := range facts.Operands(condition, token.LOR) {
		if test, ok := facts.Compared(e, s.c.isCharacter); ok && test.Op == token.EQL {
			s.add(s.spell(e), test.Y)
		} else {
			s.add(s.spell(e), nil)
		}
	}
}

// add takes a test, with what it compares the character with, or nil.
func (s *search) add(test string, with ast.Expr) {
	s.tests = append(s.tests, test)
	if value, ok := s.PortableInt(with); ok && value < utf8.RuneSelf && value >= 0 {
		s.set = append(s.set, rune(value))
	}
}

// spell refuses a test that could come out differently before the loop.
func (s *search) spell(e ast.Expr) string {
	s.Require(s.Effects(e).IsPure(), "%s has effects", e)
	isNamedBool := facts.IsKind(s.TypeOf(e), types.Bool) && !facts.Is[*types.Basic](types.Unalias(s.TypeOf(e)))
	s.Require(!isNamedBool, "%s is no plain bool", e)
	for name := range facts.All[*ast.Ident](e) {
		index, isIndexed := s.Parent(name).(*ast.IndexExpr)
		isCharacter := s.c.isCharacter(name) || isIndexed && s.c.isCharacter(index)
		isOwn := s.Object(name) != nil && facts.DeclaredIn(s.Object(name), s.c.loop) || s.Var(name) == s.Var(s.c.buffer)
		s.Require(isCharacter || !isOwn, "%s depends on more than the character", e)
	}
	return s.Program.Text(e)
}

// findsNothing spells the test of a whole string, for code at pos.
func (s *search) findsNothing(pos token.Pos) string {
	text, name := s.Program.Text(s.c.text), s.Program.Text(s.c.character)
	isRune := facts.IsKind(s.TypeOf(s.c.character), types.Rune)
	if len(s.set) == len(s.tests) {
		test := s.Code(pos, "!strings.ContainsAny(%s, %s)", text, strconv.Quote(string(s.set)))
		if isRune {
			test += s.Code(pos, " && utf8.ValidString(%s)", text)
		}
		return test
	}
	s.Require(s.Local(s.c.character) != nil, "the character has no name")
	s.Require(!facts.Has(s.c.loop, func(e *ast.IndexExpr) bool { return s.c.isCharacter(e) && s.Destination(e, 0) == nil }),
		"the character has no name")
	s.Require(facts.Is[*types.Basic](types.Unalias(s.TypeOf(s.c.character))), "the character has a type of its own")
	tests := strings.Join(s.tests, " || ")
	if isRune {
		if isInvalid := s.Code(pos, "%s == utf8.RuneError", name); !slices.Contains(s.tests, isInvalid) { // for go vet
			tests = isInvalid + " || " + tests
		}
		return s.Code(pos, "strings.IndexFunc(%s, func(%s rune) bool { return %s }) < 0", text, name, tests)
	}
	s.Require(s.Allows(s.c.loop, "go1.22"), "a search of the bytes would copy them before Go 1.22")
	return s.Code(pos, "!slices.ContainsFunc([]byte(%s), func(%s byte) bool { return %s })", text, name, tests)
}
