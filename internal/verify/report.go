package verify

import (
	"cmp"
	"io"
	"slices"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/verify/behave"
)

// A Report is the evidence on a change.
type Report struct {
	Title       string           `json:"-"`
	Speed       compare.Verdict  `json:"speed"`
	SpeedReason string           `json:"speed_reason"`
	Workload    string           `json:"workload,omitempty"` // what was timed
	Functions   []Function       `json:"functions"`          // those that differ, then the unchecked, then the rest
	Tests       Tests            `json:"tests"`
	Outputs     []compare.Output `json:"outputs,omitempty"` // of the program
	Rows        []compare.Row    `json:"rows"`
	Lines       []compare.Line   `json:"lines,omitempty"` // that are responsible for a change in the rows
	Warnings    notice.Warnings  `json:"warnings"`

	// Benchmark is a test file that replays captured calls in the package of that import path, or nil.
	Benchmark        []byte `json:"-"`
	BenchmarkPackage string `json:"-"`

	measured *compare.Report
}

// A Function is the evidence on a function. Another declaration, or with no Name a whole file, can only be unchecked.
type Function struct {
	behave.Function
	Covers []string `json:"covers,omitempty"` // the changed declarations that were compared through it
}

func severity(v behave.Verdict) int {
	return slices.Index([]behave.Verdict{behave.Same, behave.Unchecked, behave.Differs}, v)
}

func (r *Report) add(f Function) {
	r.Functions = append(r.Functions, f)
	slices.SortStableFunc(r.Functions, func(a, b Function) int {
		return cmp.Or(severity(b.Verdict)-severity(a.Verdict), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
}

func graver(a, b behave.Verdict) behave.Verdict {
	if severity(b) > severity(a) {
		return b
	}
	return a
}

// Behaviour returns the gravest verdict of all the evidence.
func (r *Report) Behaviour() behave.Verdict {
	verdict := r.programVerdict()
	for _, f := range r.Functions {
		verdict = graver(verdict, f.Verdict)
	}
	if len(r.Tests.Failed) > 0 {
		return behave.Differs
	} else if len(r.Tests.Unsure) > 0 {
		return graver(verdict, behave.Unchecked)
	}
	return verdict
}

// programVerdict lets standard error vary, as a log has times in it.
func (r *Report) programVerdict() behave.Verdict {
	verdict := behave.Same
	for _, o := range r.Outputs {
		if o.Verdict == compare.Differs {
			return behave.Differs
		} else if o.Verdict == compare.Varies && o.Stream != compare.Stderr {
			verdict = behave.Unchecked
		}
	}
	return verdict
}

// Outcome says whether the change passes: it behaves the same, and is not slower.
func (r *Report) Outcome() compare.Outcome {
	switch behaviour := r.Behaviour(); {
	case behaviour == behave.Differs, r.Speed == compare.Worse:
		return compare.Tripped
	case behaviour == behave.Unchecked, r.Speed == compare.Unsure:
		return compare.Undecided
	}
	return compare.Passed
}

// WriteJSON prints the report as one JSON document.
func (r *Report) WriteJSON(w io.Writer) error {
	return term.WriteJSON(w, struct {
		Version   int            `json:"version"`
		Behaviour behave.Verdict `json:"behaviour"`
		*Report
	}{1, r.Behaviour(), r})
}
