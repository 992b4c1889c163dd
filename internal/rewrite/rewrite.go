// Package rewrite changes the code that a rule has found. Each rewrite has a file.
//
// A rule is generous, as wrong advice costs a minute. A rewrite is not: it lists
// the shapes for which the new code does what the old did on every input, and
// refuses all others. It assumes that the program has no data race, and does not
// go round the type system with package unsafe.
package rewrite

import (
	"cmp"
	"errors"
	"go/ast"

	"example.com/hotpath/internal/code"
	"example.com/hotpath/internal/gotool"
	"example.com/hotpath/internal/rules"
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

// A rewriter adds the edits for the node of a match to a draft, or refuses.
type rewriter func(*draft, ast.Node)

func rewriterFor(rule string) rewriter {
	return map[string]rewriter{
		"regexp-compile":     hoistRegexp,
		"replacer-build":     hoistReplacer,
		"template-parse":     hoistTemplate,
		"location-load":      cacheLocation,
		"hostname-lookup":    hoistHostname,
		"string-concat-loop": buildString,
		"string-pieces":      joinPieces,
		"simple-format":      dropFmt,
		"string-split":       avoidSplit,
		"slice-growth":       sizeSlice,
		"map-growth":         sizeMap,
		"map-scan-key":       lookUpKey,
		"map-scan-field":     lookUpField,
		"byte-keys":          mapToArray,
		"dense-int-keys":     mapToSlice,
		"buffer-per-call":    poolBuffer,
		"range-copy":         rangeByPointer,
		"unbuffered-io":      bufferWrites,
	}[rule]
}

// Exists reports whether a rule has a rewrite.
func Exists(rule string) bool { return rewriterFor(rule) != nil }

// Offers lists the rules whose rewrites have a Condition.
func Offers() []string { return []string{"map-scan-field", "dense-int-keys", "unbuffered-io"} }

// Apply rewrites those of the matches that it can; each must have a rewrite. If
// two would edit the same text, the later is left out. Only files that mayEdit
// accepts are changed. If there is nothing to do, the error is why the first was refused.
func Apply(program *code.Program, matches []rules.Match, mayEdit func(*code.File) error) (*Change, error) {
	all := &draft{Program: program.ForEveryBuild(), mayEdit: mayEdit}
	var firstRefusal error
	for _, m := range matches {
		d := all.fork()
		err := d.try(rewriterFor(m.Rule.Name), m.Node)
		if err == nil && overlap(d.edits) {
			err = Refusal("its edits would overlap")
		}
		if err == nil {
			all = d
		}
		firstRefusal = cmp.Or(firstRefusal, err)
	}
	if len(all.edits) == 0 {
		return nil, firstRefusal
	}
	change := all.Change
	var err error
	change.Edited, err = all.render()
	return &change, err
}

func (d *draft) try(rewrite rewriter, n ast.Node) (err error) {
	failure := code.Guard("the rewrite", func() {
		defer func() {
			failure := recover()
			if refusal, ok := failure.(Refusal); ok {
				err = refusal
			} else if failure != nil {
				panic(failure)
			}
		}()
		d.requireEditable(n.Pos())
		d.requireOrdinary(n)
		if e := d.BuildSpecific(n); e != nil {
			d.refuseAt(e, "another platform or build tag may give a different meaning to %s", e)
		}
		rewrite(d, n)
	})
	return errors.Join(err, failure)
}
