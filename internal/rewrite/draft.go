package rewrite

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// A draft is a Change in the making.
type draft struct {
	*code.Program
	Change
	mayEdit func(*code.File) error

	edits   []edit
	imports []newImport
	names   []reservation
	caches  []cache  // that it declares
	moving  []string // comments that go with the next package-level declaration
}

// An edit replaces some text, or inserts it if start equals end.
type edit struct {
	start, end token.Pos
	text       string
}

func (d *draft) fork() *draft {
	forked := *d
	forked.edits, forked.imports, forked.names = slices.Clone(d.edits), slices.Clone(d.imports), slices.Clone(d.names)
	forked.caches = slices.Clone(d.caches)
	return &forked
}

// require refuses the rewrite unless something holds. It unwinds to draft.try, so
// that a rewrite reads as the list of its conditions.
func (d *draft) require(holds bool, reason string, args ...any) {
	if !holds {
		d.refuse(reason, args...)
	}
}

func (d *draft) refuse(reason string, args ...any) {
	for i, arg := range args {
		if e, ok := arg.(ast.Expr); ok {
			args[i] = types.ExprString(e)
		}
	}
	panic(Refusal(fmt.Sprintf(reason, args...)))
}

// refuseAt names the line of the code that stands in the way.
func (d *draft) refuseAt(n ast.Node, reason string, args ...any) {
	d.refuse(reason+" at %s", append(args, d.Where(n))...)
}

func (d *draft) fileAt(pos token.Pos) *code.File { return d.File(code.Stretch(pos, pos)) }

func (d *draft) requireEditable(pos token.Pos) {
	file := d.fileAt(pos)
	d.require(!file.IsTest(), "it would take a change to a test")
	d.require(!ast.IsGenerated(file.Syntax), "the file is generated")
	d.require(d.Fset.Position(file.Syntax.End()) == d.Fset.PositionFor(file.Syntax.End(), false), "the file has line directives")
	if err := d.mayEdit(file); err != nil {
		d.refuse("%v", err)
	}
}

// requireOrdinary refuses a function with a directive such as go:nosplit. It may run
// where a call, a defer or a larger frame is fatal, as between fork and exec.
func (d *draft) requireOrdinary(n ast.Node) {
	if function, ok := d.TopLevel(n).(*ast.FuncDecl); ok && function.Doc != nil {
		for _, comment := range function.Doc.List {
			directive, _, _ := strings.Cut(comment.Text, " ")
			d.require(!strings.HasPrefix(directive, "//go:") || slices.Contains([]string{"//go:noinline", "//go:generate", "//go:fix"}, directive),
				"the function has the directive %s", directive)
		}
	}
}

func (d *draft) edit(start, end token.Pos, text string) {
	d.requireEditable(start)
	d.edits = append(d.edits, edit{start, end, text})
}

// replace keeps the comments in n: either text has them, or they go above its statement.
func (d *draft) replace(n ast.Node, text string) {
	var lost []string
	for _, comment := range d.commentsIn(n) {
		if !strings.Contains(text, comment.Text) {
			lost = append(lost, comment.Text)
		}
	}
	if lost != nil {
		s := d.statementAt(n)
		d.require(s != nil, "a comment would be lost")
		d.edit(s.Pos(), s.Pos(), strings.Join(lost, "\n")+"\n")
	}
	d.edit(n.Pos(), n.End(), text)
}

// statementAt returns the innermost statement of a list that holds the start of n, or nil.
func (d *draft) statementAt(n ast.Node) (found ast.Stmt) {
	for s := range code.All[ast.Stmt](d.File(n).Syntax) {
		if _, i := d.Siblings(s); i >= 0 && s.Pos() <= n.Pos() && n.Pos() < s.End() {
			found = s
		}
	}
	return found
}

func (d *draft) commentsIn(n ast.Node) (comments []*ast.Comment) {
	for _, group := range d.File(n).Syntax.Comments {
		for _, comment := range group.List {
			if code.Within(comment, n) {
				comments = append(comments, comment)
			}
		}
	}
	return comments
}

// hasComment reports whether there is a comment on the lines of n, or just above them.
func (d *draft) hasComment(n ast.Node) bool {
	return slices.ContainsFunc(d.File(n).Syntax.Comments, func(group *ast.CommentGroup) bool {
		return d.Line(group.End()) >= d.Line(n.Pos())-1 && d.Line(group.Pos()) <= d.Line(n.End())
	})
}

// remove deletes a statement, and its line if that has nothing else.
func (d *draft) remove(s ast.Node) {
	positions, text := d.Fset.File(s.Pos()), string(d.File(s).Text)
	start, end := positions.Offset(s.Pos()), positions.Offset(s.End())
	before, after := strings.TrimRight(text[:start], " \t"), strings.TrimLeft(text[end:], " \t\r")
	if strings.HasSuffix(before, "\n") && strings.HasPrefix(after, "\n") {
		start, end = len(before), len(text)-len(after)+1
		// A blank line must not be left at the start of a block.
		if rest := strings.TrimLeft(text[end:], "\r"); strings.HasPrefix(rest, "\n") && strings.HasSuffix(strings.TrimSpace(before), "{") {
			end = len(text) - len(rest) + 1
		}
	}
	d.edit(positions.Pos(start), positions.Pos(end), "")
}

func (d *draft) requireListed(s ast.Stmt) {
	_, index := d.Siblings(s)
	d.require(index >= 0, "the statement has a label, or is part of another")
}

// insertBefore puts statements above s, and above the comment that introduces it.
func (d *draft) insertBefore(s ast.Stmt, text string) {
	d.requireListed(s)
	d.require(!hasGoto(d.Func(s)), "a goto might jump over the new code")
	at := d.withComments(s).Pos()
	d.edit(at, at, text+"\n")
}

// withComments returns s with the comment that introduces it, and the one that ends its line.
func (d *draft) withComments(s ast.Stmt) ast.Node {
	start := s.Pos()
	for _, group := range d.File(s).Syntax.Comments {
		if d.Line(group.End()) == d.Line(s.Pos())-1 && d.Fset.Position(group.Pos()).Column == d.Fset.Position(s.Pos()).Column {
			start = group.Pos()
		}
	}
	return code.Stretch(start, d.pastComment(s.End()))
}

// insertAfter puts statements below s, and below the comment that ends its line.
func (d *draft) insertAfter(s ast.Stmt, text string) {
	d.requireListed(s)
	at := d.pastComment(s.End())
	d.edit(at, at, "\n"+text)
}

// insertAtTop starts a block with statements.
func (d *draft) insertAtTop(block *ast.BlockStmt, text string) {
	at := d.pastComment(block.Lbrace + 1)
	if len(block.List) > 0 && d.Line(block.List[0].Pos()) == d.Line(at) {
		text += "\n"
	}
	d.edit(at, at, "\n"+text)
}

func (d *draft) pastComment(pos token.Pos) token.Pos {
	for _, group := range d.fileAt(pos).Syntax.Comments {
		if comment := group.List[0]; comment.Pos() >= pos && strings.Trim(d.Text(code.Stretch(pos, comment.Pos())), " \t") == "" {
			return comment.End()
		}
	}
	return pos
}

// overlap sorts edits by their place, and reports whether two touch the same text.
// Insertions at one place stay in the order in which they were made.
func overlap(edits []edit) bool {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	for i := 1; i < len(edits); i++ {
		if edits[i].start < edits[i-1].end {
			return true
		}
	}
	return false
}
