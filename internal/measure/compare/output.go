package compare

import (
	"fmt"
	"slices"
)

// A Stream is one of the ways in which a process gives its result.
type Stream string

// The streams.
const (
	Status Stream = "status"
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// The verdicts on an Output, beside Same.
const (
	Differs Verdict = "differs" // each side always gave the same, and the two are not alike
	Varies  Verdict = "varies"  // they differ only where two runs of one side do
)

// An Output says whether a stream of a later command or program is like that of the first.
type Output struct {
	Name    string  `json:"name"` // as in the rows
	Stream  Stream  `json:"stream"`
	Verdict Verdict `json:"verdict"`
	// Line is the first that differs. It is 0 for a status, and for a line too far down to have been kept.
	Line int `json:"line,omitempty"`
	// Old and New are the statuses, or that line with its line break. A long one is cut around the difference.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// String describes it in a sentence, in which the process's own text is quoted.
func (o Output) String() string {
	subject := map[Stream]string{Status: "exit status", Stdout: "standard output", Stderr: "standard error"}[o.Stream]
	subject = fmt.Sprintf("The %s of %q", subject, o.Name)
	switch {
	case o.Verdict == Same:
		return subject + " is the same."
	case o.Verdict == Varies:
		return subject + " varies from run to run, so it is not known to be the same."
	case o.Stream == Status:
		return fmt.Sprintf("%s differs, so nothing was timed: %s became %s.", subject, o.Old, o.New)
	case o.Line == 0:
		return subject + " differs."
	}
	return fmt.Sprintf("%s differs at line %d: %q became %q.", subject, o.Line, o.Old, o.New)
}

// OutputNotes returns a sentence for each Output that is not the same, or one for all.
func (r *Report) OutputNotes() (notes []string) {
	for _, o := range r.Outputs {
		if o.Verdict != Same {
			notes = append(notes, o.String())
		}
	}
	if len(notes) == 0 && len(r.Outputs) > 0 {
		return []string{"The output and the exit status are the same."}
	}
	return slices.Compact(notes)
}
