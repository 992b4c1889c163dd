package fix

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/finding/diagnostic"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/sys/atomicfile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/verify"
)

// A Report is the outcome of the loop.
type Report struct {
	Changes    []*Change       `json:"changes"`    // in the order in which they were tried
	Speedup    float64         `json:"speedup"`    // of all that is applied: the geometric mean over the benchmarks
	Benchmarks Gains           `json:"benchmarks"` // likewise, for each
	Patch      string          `json:"patch"`
	PatchDir   string          `json:"patch_dir"` // where it applies
	Written    bool            `json:"written"`
	Warnings   notice.Warnings `json:"warnings"`

	Left []string `json:"-"` // the costs that remain and have no rewrite

	originals, edits gotool.Edits // the files before (but those added), and with all that has been kept
}

// A Verdict is what became of a change.
type Verdict string

// The verdicts.
const (
	Kept     Verdict = "kept"
	Offered  Verdict = "offered"
	Rejected Verdict = "rejected"
)

// A Change is an attempt on one finding.
type Change struct {
	File     string  `json:"file"`
	Line     int     `json:"line"` // in the file as the user has it
	Function string  `json:"function"`
	Rule     string  `json:"rule"`
	Summary  string  `json:"summary"`
	Verdict  Verdict `json:"verdict"`
	Applied  bool    `json:"applied"` // it is in the report's patch
	// Undecided says that it is rejected only for want of evidence.
	Undecided bool `json:"undecided,omitempty"`
	// Together is how many changes share its measurement, if they are several.
	Together int      `json:"together,omitempty"`
	Reason   string   `json:"reason"`
	Assumes  string   `json:"assumes"`
	Speedup  *float64 `json:"speedup"` // of the benchmark that gained most; nil if it was not measured
	Gains    Gains    `json:"benchmarks,omitempty"`
	Patch    string   `json:"patch,omitempty"` // on top of the changes before it
	// Functions is how the old and the new code compared on the same inputs, if it came to that.
	Functions []verify.Function `json:"functions,omitempty"`
	ID        string            `json:"id"` // the finding's

	finding finding.Finding
	after   gotool.Edits // the files with it and with the changes before it
}

// giveReason names the gain of a change that is kept or offered.
func (c *Change) giveReason() {
	if c.Gains[0].isSure() {
		c.Reason = c.Gains.sentence()
	} else {
		c.Reason = "it seemed faster by itself, and not beside the other changes"
	}
	if c.Together > 0 {
		c.Reason += ", together with " + unit.Count(c.Together-1, "other change")
	}
	if c.Verdict == Offered {
		c.Reason += ", if " + c.Assumes
	}
}

// Write saves the changes that are applied: in all files or in none.
func (r *Report) Write() error {
	var files []atomicfile.Replacement
	for _, path := range slices.Sorted(maps.Keys(r.edits)) {
		files = append(files, atomicfile.Replacement{Path: path, Old: r.originals[path], New: r.edits[path]})
	}
	if err := atomicfile.ReplaceAll(files); err != nil {
		return fmt.Errorf("no file was written, as %w; apply the patch yourself, or run it again", err)
	}
	r.Written = len(files) > 0
	return nil
}

// WriteJSON prints the report as one JSON document.
func (r Report) WriteJSON(w io.Writer) error {
	return term.WriteJSON(w, struct {
		Version int `json:"version"`
		Report
	}{1, r})
}

// Diagnostics returns the changes for editors and code scanning. Each was measured on top of
// those before it, so its fix has those too.
func (r Report) Diagnostics() (list []diagnostic.Diagnostic) {
	for _, c := range r.Changes {
		d := explain.Diagnostic(c.finding)
		d.Line, d.EndLine, d.Level = c.Line, c.Line, diagnostic.Note
		d.Message = finding.Sentences(string(c.Verdict)+":", c.sentence())
		if c.Verdict != Rejected {
			d.Level = diagnostic.Warning
		}
		if c.Verdict != Rejected && !r.Written {
			d.Fix = &diagnostic.Fix{Summary: c.sentence(), Before: r.originals, After: c.after}
		}
		list = append(list, d)
	}
	return list
}
