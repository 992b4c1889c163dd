// Package edit is what a rewrite is written with: conditions, edits, fresh names and imports.
// Overlaps and formatting are settled here, once.
//
// A rule is generous, as wrong advice costs a minute. A rewrite is not: it lists
// the shapes for which the new code does what the old did on every input, and
// refuses all others. It assumes that the program has no data race, and does not
// go round the type system with package unsafe.
package edit

import (
	"errors"
	"go/ast"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

// A Change is a rewrite of some places that have one rule.
type Change struct {
	Summary string
	// Condition, if it is not "", is what must be true of the program's data. It completes "if".
	Condition string
	// Assumes is what must hold still in the outside world, or "".
	Assumes string
	// Shares says that the new code keeps state which goroutines may share.
	Shares bool
	Edited gotool.Edits
}

// A Refusal is the reason for which a shape is not rewritten.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Rewrite adds the edits for one place to a draft, or refuses.
type Rewrite func(*Draft)

// With binds a rewrite to the shape that its rule has found.
func With[Shape any](rewrite func(*Draft, Shape), shape Shape) Rewrite {
	return func(d *Draft) { rewrite(d, shape) }
}

// NewDraft starts a change to the files that mayEdit accepts.
func NewDraft(program *facts.Program, mayEdit func(*facts.File) error) *Draft {
	return &Draft{Program: program.ForEveryBuild(), mayEdit: mayEdit, helpers: map[helper]string{}, added: gotool.Edits{}}
}

// Try adds the rewrite of the code at n. If there is an error, the draft stays as it was.
func (d *Draft) Try(n ast.Node, rewrite Rewrite) error {
	trial := d.fork()
	if err := trial.run(n, rewrite); err != nil {
		return err
	}
	if _, ok := trial.flatten(trial.edits); !ok {
		return Refusal("its edits would overlap")
	}
	*d = *trial
	return nil
}

// Finish applies the edits.
func (d *Draft) Finish() (_ *Change, err error) {
	change := d.Change
	change.Edited, err = d.render()
	return &change, err
}

// FirstOf takes the first of some ways to rewrite that does not refuse. If all do, the reason is the last one's.
func (d *Draft) FirstOf(ways ...func()) {
	last := len(ways) - 1
	for _, way := range ways[:last] {
		before := d.fork()
		before.copied = d.copied
		if refusalOf(way) == nil {
			return
		}
		*d = *before
	}
	ways[last]()
}

func refusalOf(rewrite func()) (err error) {
	defer func() {
		failure := recover()
		if refusal, ok := failure.(Refusal); ok {
			err = refusal
		} else if failure != nil {
			panic(failure)
		}
	}()
	rewrite()
	return nil
}

func (d *Draft) run(n ast.Node, rewrite Rewrite) (err error) {
	failure := facts.Guard("the rewrite", func() {
		err = refusalOf(func() {
			d.requireEditable(n.Pos())
			d.requireOrdinary(n)
			if e := d.BuildSpecific(n); e != nil {
				d.RefuseAt(e, "another platform or build tag may give a different meaning to %s", e)
			}
			rewrite(d)
		})
	})
	return errors.Join(err, failure)
}
