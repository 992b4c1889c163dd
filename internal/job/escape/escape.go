// Package escape makes the compiler's escape analysis readable, and ranks it by
// what was measured.
package escape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// A Report lists the lines that put values on the heap.
type Report struct {
	Measured bool            `json:"measured"` // if not, the findings are in the order of the source
	Findings []Finding       `json:"findings"`
	Warnings notice.Warnings `json:"warnings"`
}

// A Finding is a line. A heap profile does not tell its values apart.
type Finding struct {
	finding.Finding
	Values []Value `json:"values"`

	text string
}

// A Value is what the compiler decided for one expression or variable.
type Value struct {
	Value  string   `json:"value"`
	Column int      `json:"column"`
	OnHeap bool     `json:"on_heap"`
	Chain  []string `json:"chain"`
}

func (v Value) String() string {
	if !v.OnHeap {
		return v.Value + " does not escape"
	}
	return facts.Escape{Value: v.Value, Chain: v.Chain}.String()
}

// Options says what to rank by, and what to list.
type Options struct {
	Profile string // a heap profile or a recording, which takes the place of the benchmarks
	Measure bool   // run the benchmarks, if there are any
	All     bool   // also list the values that stay on the stack
}

// Run compiles the target's packages, and ranks their lines by what they allocate.
func Run(ctx context.Context, t target.Target, o Options, reporter notice.Reporter) (*Report, error) {
	defer target.LendBuildCache(ctx, reporter)()
	defer reporter.Progress("loading")()
	packages, err := t.Packages(ctx)
	if err != nil {
		return nil, err
	}

	r := &Report{Findings: []Finding{}}
	var measured *explain.Report
	if o.Profile != "" {
		measured, err = readProfile(ctx, t, o.Profile, packages, reporter)
	} else if o.Measure {
		measured, err = r.measure(ctx, t, packages, reporter)
	}
	if err != nil {
		return nil, err
	}
	costs := map[gotool.Place]attribute.Cost{}
	if measured != nil {
		r.Measured = true
		for _, a := range measured.Allocations {
			costs[gotool.Place{File: a.Path, Line: a.Line}] = a
		}
	}
	if o.Profile != "" && len(costs) == 0 {
		r.Warnings.Add("no-allocations",
			"%s has no allocations on the lines of this source; give a heap profile of the same version", o.Profile)
	}

	reporter.Doing("compiling")
	for _, selection := range gotool.Selections(packages) {
		program, err := facts.Load(ctx, selection, facts.Options{Notes: true, TestNotes: true})
		if err == nil {
			err = r.leaveOut(program.Broken)
		}
		if errors.As(err, new(*gotool.TooNewError)) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s does not compile; mend this first: %w", strings.Join(selection.Patterns, " "), err)
		}
		for _, file := range program.Files {
			r.addFile(program, file, costs, o.All)
		}
	}
	var all []*finding.Finding
	for i := range r.Findings {
		all = append(all, &r.Findings[i].Finding)
	}
	finding.Identify(all...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return r, nil
}

// leaveOut warns of the packages that are too new to read. Any other fault is the user's to mend.
func (r *Report) leaveOut(broken []error) error {
	for _, err := range broken {
		if !errors.As(err, new(*gotool.TooNewError)) {
			return err
		}
		r.Warnings.Add("no-types", "a package is left out, as %v", err)
	}
	return nil
}

func (f Finding) weight() float64 { return max(f.Share.AllocBytes, f.Share.AllocObjects) }

func (r *Report) addFile(program *facts.Program, file *facts.File, costs map[gotool.Place]attribute.Cost, all bool) {
	positions := program.Fset.File(file.Syntax.Package)
	isCgo := !slices.Contains(file.Package.GoFiles, file.Path)
	lines, seen := strings.Split(string(file.Text), "\n"), map[gotool.Place]bool{}
	source := &srcfile.File{Path: file.Path, Lines: lines}
	for _, decl := range file.Syntax.Decls {
		start := positions.Position(decl.Pos())
		if function, ok := decl.(*ast.FuncDecl); ok && isGeneric(program, function) && program.Notes(start.Filename, start.Line) == nil {
			r.Warnings.Add("not-instantiated",
				"%s is generic, and is compiled only where it is used; call it from a test to see what escapes", function.Name.Name)
		}
		for written := positions.PositionFor(decl.Pos(), false).Line; written <= positions.PositionFor(decl.End(), false).Line; written++ {
			// The compiler and the profiles follow //line directives, as in the output of cgo and goyacc.
			at := positions.Position(positions.LineStart(written))
			path, line := at.Filename, at.Line
			place := gotool.Place{File: path, Line: line}
			if seen[place] || strings.HasPrefix(lines[written-1], "//line ") {
				continue
			}
			seen[place] = true
			cost := costs[place]
			f := Finding{Values: values(program, path, line, all), Finding: finding.Finding{
				File: finding.DisplayPath(path), Line: line, EndLine: line, Function: program.FuncName(decl),
				Cause: finding.Alloc, Share: cost.Direct, PerOp: cost.PerOp,
			}}
			if len(f.Values) == 0 && f.weight() == 0 {
				continue
			}
			if !isCgo {
				f.text = strings.TrimSpace(lines[written-1])
			}
			if !isCgo && line == written {
				f.Source = source
			}
			f.Why, f.Advice = f.why(), f.advice()
			r.Findings = append(r.Findings, f)
		}
	}
}

func isGeneric(program *facts.Program, function *ast.FuncDecl) bool {
	signature := program.Signature(function)
	return function.Body != nil && signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0
}

func values(program *facts.Program, path string, line int, all bool) []Value {
	list := []Value{}
	for _, note := range program.Notes(path, line) {
		v := Value{Column: max(0, note.Column), Chain: []string{}}
		switch {
		case note.Kind > gotool.Stays, program.IsNeverAllocated(note), note.Kind == gotool.Stays && !all:
			continue
		case note.Kind == gotool.Stays:
			v.Value = program.Subject(note)
		default:
			e := program.Escape(note)
			v.Value, v.OnHeap, v.Chain = e.Value, true, append(v.Chain, e.Chain...)
		}
		// Generic code has a note for each instance, and the first on the heap counts.
		if !slices.ContainsFunc(list, func(other Value) bool {
			return other.String() == v.String() || other.Column == v.Column && other.Value == v.Value
		}) {
			list = append(list, v)
		}
	}
	return list
}
