package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/hotpath/internal/sys/unit"
)

// A Gate passes a report only if it rules out every loss beyond the Threshold.
type Gate struct {
	Threshold     float64
	PassUndecided bool
	// Remedy tells the user how to get narrower intervals, as in "raise -budget".
	Remedy string
}

// An Outcome is what a Gate makes of a row, or of a whole report.
type Outcome string

// The outcomes.
const (
	Passed    Outcome = "passed"
	Tripped   Outcome = "tripped"   // something is surely worse by more than the threshold
	Undecided Outcome = "undecided" // such a loss is neither shown nor ruled out
	Failed    Outcome = "error"     // a run failed
)

// A Decision is the result of a Gate.
type Decision struct {
	Outcome   Outcome `json:"result"`
	Threshold float64 `json:"threshold"`
	Message   string  `json:"message"`
	// Objections are what tripped the gate, and then what is undecided, each with the largest loss first.
	Objections []Objection `json:"rows"`
}

// An Objection is a row that did not pass. It has no Name if it is to the report as a whole.
type Objection struct {
	Name    string  `json:"name,omitempty"`
	Package string  `json:"package,omitempty"`
	Source  string  `json:"source,omitempty"`
	Unit    string  `json:"unit,omitempty"`
	Outcome Outcome `json:"result"`
	Message string  `json:"message"` // for one that is undecided, it says what would settle it
}

// Decide applies the gate.
func (g Gate) Decide(r *Report) Decision {
	d := Decision{Outcome: Passed, Threshold: g.Threshold, Objections: g.objections(r)}
	switch {
	case r.Failure != "":
		d.Outcome, d.Message = Failed, r.Failure
	case len(d.Objections) == 0:
		d.Message = "nothing is worse by more than " + g.percent()
	case d.Objections[0].Outcome == Undecided && g.PassUndecided:
		d.Message = fmt.Sprintf("nothing is surely worse by more than %s, with %s undecided",
			g.percent(), unit.Count(len(d.Objections), "row"))
	default:
		first := d.Objections[0]
		d.Outcome, d.Message = first.Outcome, first.Message
		isOther := func(o Objection) bool { return o.Outcome != first.Outcome }
		if alike := slices.DeleteFunc(slices.Clone(d.Objections), isOther); len(alike) > 1 {
			d.Message += fmt.Sprintf(" (the first of %d such rows)", len(alike))
		}
	}
	return d
}

func (g Gate) percent() string { return fmt.Sprintf("%.6g%%", 100*g.Threshold) }

func (g Gate) objections(r *Report) []Objection {
	rows := slices.Clone(r.Rows)
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(b.likelyLoss(), a.likelyLoss()) })
	objections := []Objection{}
	for _, outcome := range []Outcome{Tripped, Undecided} {
		for _, row := range rows {
			if g.Outcome(row, r.Rows) == outcome {
				o := Objection{row.Name, row.Package, row.Source, row.Unit.Name, outcome, g.explain(row, outcome)}
				objections = append(objections, o)
			}
		}
	}
	// These leave a hole in the evidence that no row shows.
	holes := []string{"benchmark-skipped", "nothing-in-common", "other-load"}
	for _, w := range r.Warnings {
		if slices.Contains(holes, w.Code) {
			objections = append(objections, Objection{Outcome: Undecided, Message: w.Message})
		}
	}
	return objections
}

// likelyLoss orders the rows. It is NaN, which comes last, for one that is missing.
func (r Row) likelyLoss() float64 {
	if r.Unit.Better == Higher {
		return 1/r.Ratio - 1
	}
	return r.Ratio - 1
}

// Outcome judges one row. The rows beside it must include the others of its benchmark or command.
func (g Gate) Outcome(row Row, beside []Row) Outcome {
	switch {
	case row.Unit.Name == UserTime, row.Unit.Name == SystemTime:
		return Passed // the kernel only guesses how CPUTime divides into these
	case row.Exceeds(g.Threshold):
		return Tripped
	case row.Verdict == Missing && row.Old.Runs == 0:
		return Passed // what is new cannot have become worse
	case row.Verdict == Missing:
		return Undecided
	case row.New.AtMost:
		return Passed // it is too small to be measured
	case row.Verdict == Same && math.Abs(row.difference()) < row.Unit.grain():
		return Passed
	case row.mostLoss() <= g.allowance(row, beside)+rounding:
		return Passed
	}
	return Undecided
}

// mostLoss takes a change either way for a loss, if the unit has no direction.
func (r Row) mostLoss() float64 {
	least, most := r.Loss()
	if r.Unit.Better == Neither {
		return max(-least, most)
	}
	return most
}

// Resolution returns the loss that measuring must rule out. No interval could do so for less than leastChange.
func (g Gate) Resolution() float64 { return max(g.Threshold, leastChange) }

// allowance returns the Resolution for a row. The CPU time of work that mostly
// waits is all noise, and is held to the same part of the time that passes.
func (g Gate) allowance(row Row, beside []Row) float64 {
	const mostlyWaits = 4
	allowance := g.Resolution()
	elapsed := map[string]string{CPU: Time, CPUTime: WallTime}[row.Unit.Name]
	if elapsed == "" {
		return allowance
	}
	for _, other := range beside {
		isElapsed := other.subject() == row.subject() && other.Unit.Name == elapsed
		if isElapsed && other.Old.Median > mostlyWaits*row.Old.Median {
			return allowance * other.Old.Median / row.Old.Median
		}
	}
	return allowance
}

func (g Gate) explain(row Row, outcome Outcome) string {
	name := row.Name
	if row.Source != "" {
		name += " of " + row.Source
	}
	switch {
	case outcome == Tripped:
		return fmt.Sprintf("%s is surely worse in %s by more than %s", name, row.Unit.Name, g.percent())
	case row.Verdict == Missing:
		return fmt.Sprintf("%s has %s only on the old side; measure it on both, or on neither", name, row.Unit.Name)
	case row.Unit.Better == Neither:
		return fmt.Sprintf(`%s may have changed in %s by more than %s; `+
			`have it print "Unit %[2]s better=higher" or "better=lower"`, name, row.Unit.Name, g.percent())
	case row.Low == row.High:
		return fmt.Sprintf("%s has more %s, which may be its set-up divided among the iterations; "+
			"leave that out with b.Loop or b.ResetTimer", name, row.Unit.Name)
	case !isFinite(row.Low) || !isFinite(row.High):
		return fmt.Sprintf("%s has no bound on its change in %s after %s; %s",
			name, row.Unit.Name, unit.Count(min(row.Old.Runs, row.New.Runs), "run"), g.Remedy)
	}
	return fmt.Sprintf("%s may be worse in %s by more than %s (%s to %s); %s",
		name, row.Unit.Name, g.percent(), formatChange(row.Low), formatChange(row.High), g.Remedy)
}

// Summary gives the outcome and its reason in a sentence.
func (d Decision) Summary() string {
	state := map[Outcome]string{
		Passed: "passed", Tripped: "tripped", Undecided: "is undecided", Failed: "has no result",
	}
	return fmt.Sprintf("The gate %s: %s.", state[d.Outcome], d.Message)
}
