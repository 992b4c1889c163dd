// Package rule is the contract between a rule, which knows one reason for slow Go code, and
// whoever has the profile.
//
// A rule reads only the source. For each place that has its shape, it says which samples
// that would explain, what to say once those are added up, and perhaps how to change the code.
package rule

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A Rule is one reason for being slow.
type Rule struct {
	Name    string
	Summary string
	Doc     string // paragraphs, and examples indented by a tab
	// Cause is the kind of work, where the frames of a profile would not show it.
	Cause string

	Family Family
	Fix    Fix

	Find func(*Pass) // nil for a rule that needs no source
}

// A Family is the topic of a rule: a section of the manual, and a package below rules.
type Family int

// The families, in the order of the manual.
const (
	Once Family = iota
	Text
	Growth
	Lookup
	Alloc
	Copies
	Stream
	Contention
	Reflection
	Compute
	Process
	Latency
)

func (f Family) String() string {
	return [...]string{
		Once:       "Work that could be done once",
		Text:       "Strings",
		Growth:     "Growth",
		Lookup:     "Maps and searches",
		Alloc:      "Allocation",
		Copies:     "Copies",
		Stream:     "Input and output",
		Contention: "Contention",
		Reflection: "Reflection",
		Compute:    "Computation",
		Process:    "The whole program",
		Latency:    "What requests wait for",
	}[f]
}

// A Fix says what the Rewrite of a rule's matches is worth.
type Fix int

// The kinds of fix.
const (
	NoFix          Fix = iota
	SafeFix            // right for every input
	ConditionalFix     // may be right only if something is true of the data, and is then only offered
)

// A Span is some lines of a file.
type Span struct {
	File        string
	First, Last int
}

// Has reports whether a line is in the span.
func (s Span) Has(file string, line int) bool {
	return file == s.File && s.First <= line && line <= s.Last
}

// LongestSpan is how many lines a finding may point at.
const LongestSpan = 15

// A Match is a place that has the shape of a rule.
type Match struct {
	Rule Rule
	// The lowest Precedence takes a sample that several claim. A rule may give -1 to put one match before its others.
	Precedence int
	Node       ast.Node // the code that has the shape
	// Rewrite is there if the rule has a Fix. It may still refuse.
	Rewrite edit.Rewrite
	// At is the code to change, in Function. Without it, that is the costliest line claimed.
	At       Span
	Function string
	// Matches of one rule with the same Group, if it is not nil, are one finding.
	Group  any
	Claims []Claim
	// Judge puts the measurement into words, or says that it does not bear the rule out.
	Judge func(Measured) (Words, bool)
	// ObjectSize is the BulkSize of the measurement which bore it out, for a Rewrite that has to choose a size.
	ObjectSize float64
}

// Words is what a rule has to say.
type Words struct{ Why, Advice string }

// Apply rewrites those of the matches that it can. If two would edit the same text, the
// later is left out. Only files that mayEdit accepts are changed. If there is nothing
// to do, the error is why the first was refused.
func Apply(program *facts.Program, matches []Match, mayEdit func(*facts.File) error) (*edit.Change, error) {
	draft := edit.NewDraft(program, mayEdit)
	var refusals []error
	for _, m := range matches {
		draft.ObjectSize = m.ObjectSize
		if err := draft.Try(m.Node, m.Rewrite); err != nil {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) == len(matches) {
		return nil, refusals[0]
	}
	return draft.Finish()
}
