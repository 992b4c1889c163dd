package edit

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

// A Draft is a Change in the making.
type Draft struct {
	*facts.Program
	Change
	// ObjectSize is that of the objects that had most of the bytes at the present place, or 0.
	ObjectSize float64
	mayEdit    func(*facts.File) error

	edits   []splice
	copied  []ast.Node // whose text the present rewrite has taken
	added   gotool.Edits
	imports []newImport
	names   []reservation
	helpers map[helper]string // the names of the functions that it declares
	Moving  []string          // comments that go with the next package-level declaration
}

// A splice replaces some text, or inserts it if start equals end.
type splice struct {
	start, end token.Pos
	text       string
	copied     []ast.Node // what text may carry over
}

func (d *Draft) fork() *Draft {
	forked := *d
	forked.edits, forked.imports, forked.names = slices.Clone(d.edits), slices.Clone(d.imports), slices.Clone(d.names)
	forked.helpers, forked.added, forked.copied = maps.Clone(d.helpers), maps.Clone(d.added), nil
	return &forked
}

// Require refuses the rewrite unless something holds. It unwinds to Try, so
// that a rewrite reads as the list of its conditions.
func (d *Draft) Require(holds bool, reason string, args ...any) {
	if !holds {
		d.Refuse(reason, args...)
	}
}

// Refuse ends the rewrite. An argument that is an expression stands for its text.
func (d *Draft) Refuse(reason string, args ...any) {
	for i, arg := range args {
		if e, ok := arg.(ast.Expr); ok {
			args[i] = types.ExprString(e)
		}
	}
	panic(Refusal(fmt.Sprintf(reason, args...)))
}

// RefuseAt names the line of the code that stands in the way.
func (d *Draft) RefuseAt(n ast.Node, reason string, args ...any) {
	d.Refuse(reason+" at %s", append(args, d.Where(n))...)
}

func (d *Draft) fileAt(pos token.Pos) *facts.File { return d.File(facts.Stretch(pos, pos)) }

func (d *Draft) requireEditable(pos token.Pos) {
	file := d.fileAt(pos)
	d.Require(!file.IsTest(), "it would take a change to a test")
	d.Require(!ast.IsGenerated(file.Syntax), "the file is generated")
	d.Require(d.Fset.Position(file.Syntax.End()) == d.Fset.PositionFor(file.Syntax.End(), false),
		"the file has line directives")
	if err := d.mayEdit(file); err != nil {
		d.Refuse("%v", err)
	}
}

// requireOrdinary refuses a function with a directive such as go:nosplit. It may run
// where a call, a defer or a larger frame is fatal, as between fork and exec.
func (d *Draft) requireOrdinary(n ast.Node) {
	if function, ok := d.TopLevel(n).(*ast.FuncDecl); ok && function.Doc != nil {
		for _, comment := range function.Doc.List {
			directive, _, _ := strings.Cut(comment.Text, " ")
			d.Require(!strings.HasPrefix(directive, "//go:") || slices.Contains([]string{"//go:noinline", "//go:generate", "//go:fix"}, directive),
				"the function has the directive %s", directive)
		}
	}
}

// Splice replaces the text between two positions, without regard for comments.
func (d *Draft) Splice(start, end token.Pos, text string) {
	d.requireEditable(start)
	d.edits = append(d.edits, splice{start, end, text, d.copied})
}

// Replace keeps the comments in n: either text has them, or they go above its statement.
func (d *Draft) Replace(n ast.Node, text string) {
	var lost []string
	for _, comment := range d.CommentsIn(n) {
		if !strings.Contains(text, comment.Text) {
			lost = append(lost, comment.Text)
		}
	}
	if lost != nil {
		s := d.statementAt(n)
		d.Require(s != nil, "a comment would be lost")
		d.Splice(s.Pos(), s.Pos(), strings.Join(lost, "\n")+"\n")
	}
	d.Splice(n.Pos(), n.End(), text)
	if spec, ok := n.(*ast.ValueSpec); ok {
		d.leaveGroup(spec)
	}
}

// leaveGroup closes a "var (...)" group before the statements that replace one of its lines, and opens it again after them.
func (d *Draft) leaveGroup(spec *ast.ValueSpec) {
	group, line := d.Parent(spec).(*ast.GenDecl), d.WithComments(spec)
	i := slices.Index(group.Specs, ast.Spec(spec))
	if i == 0 {
		d.Replace(facts.Stretch(group.Pos(), line.Pos()), "")
	} else {
		above := d.pastComment(group.Specs[i-1].End())
		d.Splice(above, above, "\n)")
	}
	if i == len(group.Specs)-1 {
		d.Replace(facts.Stretch(line.End(), group.End()), "")
	} else {
		d.Splice(line.End(), line.End(), "\nvar (")
	}
}

// statementAt returns the innermost statement of a list that holds the start of n, or nil.
func (d *Draft) statementAt(n ast.Node) (found ast.Stmt) {
	for s := range facts.All[ast.Stmt](d.File(n).Syntax) {
		if _, i := d.Siblings(s); i >= 0 && s.Pos() <= n.Pos() && n.Pos() < s.End() {
			found = s
		}
	}
	return found
}

// CommentsIn returns the comments within n.
func (d *Draft) CommentsIn(n ast.Node) (comments []*ast.Comment) {
	for _, group := range d.File(n).Syntax.Comments {
		for _, comment := range group.List {
			if facts.Within(comment, n) {
				comments = append(comments, comment)
			}
		}
	}
	return comments
}

// HasComment reports whether there is a comment on the lines of n, or just above them.
func (d *Draft) HasComment(n ast.Node) bool {
	return slices.ContainsFunc(d.File(n).Syntax.Comments, func(group *ast.CommentGroup) bool {
		return d.Line(group.End()) >= d.Line(n.Pos())-1 && d.Line(group.Pos()) <= d.Line(n.End())
	})
}

// Remove deletes a statement, and its line if that has nothing else.
func (d *Draft) Remove(s ast.Node) {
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
	d.Splice(positions.Pos(start), positions.Pos(end), "")
}

// RequireListed refuses a statement beside which no other can be put.
func (d *Draft) RequireListed(s ast.Stmt) {
	_, index := d.Siblings(s)
	isClause := facts.Is[*ast.CaseClause](s) || facts.Is[*ast.CommClause](s)
	d.Require(index >= 0 && !isClause, "the statement has a label, or is part of another")
}

// InsertBefore puts statements above s, and above the comment that introduces it.
func (d *Draft) InsertBefore(s ast.Stmt, text string) {
	d.RequireListed(s)
	d.Require(!facts.HasGoto(d.Func(s)), "a goto might jump over the new code")
	at := d.WithComments(s).Pos()
	d.Splice(at, at, text+"\n")
}

// MoveBefore is InsertBefore for text that takes old code out of s. No later edit carries that code over.
func (d *Draft) MoveBefore(s ast.Stmt, text string) {
	d.InsertBefore(s, text)
	d.copied = nil
}

// WithComments returns s with the comment that introduces it, and the one that ends its line.
func (d *Draft) WithComments(s ast.Node) ast.Node {
	start := s.Pos()
	for _, group := range d.File(s).Syntax.Comments {
		if d.Line(group.End()) == d.Line(s.Pos())-1 &&
			d.Fset.Position(group.Pos()).Column == d.Fset.Position(s.Pos()).Column {
			start = group.Pos()
		}
	}
	return facts.Stretch(start, d.pastComment(s.End()))
}

// InsertAfter puts statements below s, and below the comment that ends its line.
func (d *Draft) InsertAfter(s ast.Stmt, text string) {
	d.RequireListed(s)
	at := d.pastComment(s.End())
	d.Splice(at, at, "\n"+text)
}

// InsertAtTop starts a block with statements.
func (d *Draft) InsertAtTop(block *ast.BlockStmt, text string) {
	at := d.pastComment(block.Lbrace + 1)
	if len(block.List) > 0 && d.Line(block.List[0].Pos()) == d.Line(at) {
		text += "\n"
	}
	d.Splice(at, at, "\n"+text)
}

func (d *Draft) pastComment(pos token.Pos) token.Pos {
	for _, group := range d.fileAt(pos).Syntax.Comments {
		if comment := group.List[0]; comment.Pos() >= pos && strings.Trim(d.Text(facts.Stretch(pos, comment.Pos())), " \t") == "" {
			return comment.End()
		}
	}
	return pos
}
