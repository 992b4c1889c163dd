package fix

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/job/explain"
)

// A site is where a match is in the files that the user has, and its code as the edits so far have left it.
// A finding is known by any of its sites, as each profile may rank them in another order or lack some.
type site struct {
	Place
	code string
}

func (s *session) sitesOf(program *facts.Program, matches []rule.Match) (sites []site) {
	for _, m := range matches {
		at := program.Fset.PositionFor(m.Node.Pos(), false)
		line := s.originalLine(s.edits, finding.DisplayPath(at.Filename), at.Line)
		sites = append(sites, site{Place{at.Filename, line}, program.Text(m.Node)})
	}
	return sites
}

// repeats reports whether two findings are of the same code.
func (c candidate) repeats(other candidate) bool {
	return c.Rule == other.Rule && slices.ContainsFunc(c.sites, func(at site) bool { return slices.Contains(other.sites, at) })
}

// supersedes is also true of an earlier profile's finding whose code has been edited since.
func (c candidate) supersedes(other candidate) bool {
	isShared := func(at site) bool {
		return slices.ContainsFunc(other.sites, func(was site) bool { return was.Place == at.Place })
	}
	return c.repeats(other) || c.Rule == other.Rule && c.survey != other.survey && slices.ContainsFunc(c.sites, isShared)
}

// earlier returns the last attempt on the same code, or nil.
func (s *session) earlier(c candidate) *step {
	for _, st := range slices.Backward(s.tried) {
		if c.repeats(st.candidate) {
			return st
		}
	}
	return nil
}

// record puts a step into the report, in place of the earlier attempts that came to nothing.
func (s *session) record(st *step) {
	for _, old := range s.tried {
		if !old.Applied && st.candidate.supersedes(old.candidate) {
			s.withdraw(old)
		}
	}
	s.tried, s.Changes = append(s.tried, st), append(s.Changes, st.Change)
}

func (s *session) withdraw(st *step) {
	s.Changes = slices.DeleteFunc(s.Changes, func(c *Change) bool { return c == st.Change })
}

// forget gives a step that was taken back another turn.
func (s *session) forget(st *step) {
	s.withdraw(st)
	s.tried = slices.DeleteFunc(s.tried, func(old *step) bool {
		return old == st || !slices.Contains(s.Changes, old.Change) && st.candidate.repeats(old.candidate)
	})
}

// isInHelper reports whether a finding is in a function that one of the rewrites has added. The user has no such code.
func (s *session) isInHelper(program *facts.Program, f explain.Finding) bool {
	if len(f.Matches) == 0 {
		return false
	}
	path := program.File(f.Matches[0].Node).Path
	function, ok := program.TopLevel(f.Matches[0].Node).(*ast.FuncDecl)
	return ok && s.edits[path] != nil && !declares(s.originals[path], function)
}

// declares reports whether some source has a function or method of the same name.
func declares(source []byte, function *ast.FuncDecl) bool {
	nameOf := func(f *ast.FuncDecl) string {
		if f.Recv == nil {
			return f.Name.Name
		}
		return types.ExprString(f.Recv.List[0].Type) + "." + f.Name.Name
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", string(source), parser.SkipObjectResolution)
	return err == nil && slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		other, ok := decl.(*ast.FuncDecl)
		return ok && nameOf(other) == nameOf(function)
	})
}
