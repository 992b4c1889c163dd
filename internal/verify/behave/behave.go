// Package behave runs two versions of a package's functions on the same inputs,
// and tells whether a caller could see a difference.
//
// Package instrument adds counters and the harness to each side, in an overlay, and each is built
// once. An input is a wire.Case: a few calls whose arguments are named by text, so that it means the
// same to both sides. Package input makes cases from the types and from the calls that the tests
// make, and the counters steer it. The harness runs them by reflection, and answers with hashes of
// what a caller could see. A mismatch then has to get through three steps to become a verdict:
//
//   - It is confirmed in fresh processes, where what two runs of the old code disagree on is noise.
//   - It is shrunk to a finding, which package spell writes as Go.
//   - It is blamed only if a caller can bring it about: not with a forged value, and for an
//     unexported function, through its callers if those can be run.
package behave

import (
	"context"
	"os"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/verify/behave/instrument"
)

// A Request asks for the functions of one package to be compared. It costs a
// build of the package's tests on each side, however many functions there are.
type Request struct {
	Old, New gotool.Package // either may carry edits, also to the packages that it imports
	Subjects []Subject

	// Hazard says why a function of the package must not be given made-up input, such as
	// "it can reach os.Remove", or returns "" if it is harmless on both sides. It is asked of
	// every function and method that both sides have, as any may serve to make an argument or
	// to look at a result. An interface in an argument may hold any type of the package that
	// fits it, plain data, or a stand-in that is harmless, as is any func in an argument.
	Hazard func(function string) string
	// Exits are the package's functions whose own text has a way out of the process, on either side.
	// IsFenced, which may be nil, reports whether a function has no way out but through a call of those.
	Exits    map[string]bool
	IsFenced func(function string) bool

	// Importers are other packages, with the same tests on both sides. Some are run as
	// a source of real calls, if the package's own tests leave a subject out.
	Importers []gotool.Package

	// Program, if there is one, is run once with Args as a source of real arguments.
	Program *gotool.Package // of the new side
	Args    []string

	// Budget bounds the time after the builds. The search ends sooner once it finds nothing new.
	Budget time.Duration
	// NoReplay saves the time of looking for caches and making a Replay.
	NoReplay bool

	patience func(subject string) int // in place of the default, for tests
}

// A Subject is a function that both sides declare, with the same signature.
type Subject struct {
	// Name is "F" or "T.M", with no package, star or type parameters.
	Name string
	// Lines are the changed lines of the new side for which the function answers: its own, those
	// that use a changed declaration, and those of the functions below it that cannot be compared
	// by themselves, in any package of the main modules. Lines with nothing to run do no harm.
	// A subject with no lines is there only as a caller of others.
	Lines []Line
	// Callers are the nearest functions that use an unexported subject and that both sides share,
	// harmless or not. Each is a subject too, with its own callers, up to the exported ones.
	// Name a user that can be no subject, such as main or a variable's initialiser, all the same.
	Callers []string
}

// A Line is a line of the new side.
type Line = instrument.Line

// A Verdict is what is known of a function's behaviour.
type Verdict string

// The verdicts.
const (
	Same      Verdict = "same"
	Differs   Verdict = "differs"
	Unchecked Verdict = "unchecked"
)

// A Result has a Function for each subject that has lines, in the order of the request.
type Result struct {
	Functions []Function
	Caches    []string // the subjects that now answer an input sooner the second time
	Replay    *Replay  // nil if no calls were captured that can be timed
	NoReplay  string   // why it is nil
	Warnings  notice.Warnings
}

// A Function is the evidence on one subject.
type Function struct {
	Name    string  `json:"function"` // the subject's
	File    string  `json:"file"`     // of its declaration on the new side, absolute
	Line    int     `json:"line"`
	Verdict Verdict `json:"behaviour"`
	// Reason says what differs, why the function is unchecked, or what limits a verdict of Same.
	Reason       string   `json:"reason,omitempty"`
	Inputs       int      `json:"inputs"`        // that reached it, and on which the sides agreed
	LinesChanged int      `json:"lines_changed"` // that have something to run
	LinesRun     int      `json:"lines_run"`
	Run          []Line   `json:"-"`
	NotRun       []Line   `json:"lines_not_run,omitempty"`
	Example      *Example `json:"example,omitempty"` // with Differs
	IsReal       bool     `json:"-"`                 // a call of the tests or of the program differs, as it was made
}

// An Example shows a difference.
type Example struct {
	Call string `json:"call"` // Go, one statement to a line; it may call a caller of the subject
	Old  string `json:"old"`
	New  string `json:"new"`
	// Test is a file for the package that passes on the old side and fails on the new.
	// It is "" where the arguments or the difference cannot be written down.
	Test string `json:"test,omitempty"`
}

// A Replay makes benchmarks of the captured calls.
type Replay struct {
	// Old and New add the benchmarks to each side. They include the edits that the side came with.
	Old, New gotool.Edits
	Pattern  string // selects them, as in go test -bench
	// Source is a test file with the same benchmarks as ordinary Go, or nil if no call can be spelled.
	Source []byte
}

// Compare builds both sides and compares the subjects. What keeps a function from being
// compared is a verdict of Unchecked; an error means that the job itself could not go on.
func Compare(ctx context.Context, request Request, reporter notice.Reporter) (*Result, error) {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	c := &comparison{Request: request, reporter: reporter, scratch: scratch, findings: map[string]*finding{}}
	err = c.prepare(ctx)
	var result *Result
	if err == nil {
		result, err = c.run(ctx)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		result = c.giveUp(err)
	}
	return result, nil
}
