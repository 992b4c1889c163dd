// Package compare judges measurements of old and new code, and prints the verdicts.
//
// Saved results were taken at different times, so they are judged against the drift that
// their rows show. A Series is taken in pairs, and may be judged again as it grows.
//
// Drift has three parts: a shift of the whole file, the scatter of its rows, and what no other
// row would show, which shrinks with the root of their number. It is at most 4% plus four standard
// deviations of a run. The interval is that of Hodges and Lehmann, widened by the drift.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/hotpath/internal/sys/notice"
)

// A Verdict says how the new code compares with the old.
type Verdict string

// The verdicts.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Same    Verdict = "same"    // any change is within the tolerance
	Unsure  Verdict = "unsure"  // there is too little evidence for the others
	Missing Verdict = "missing" // it was measured on one side only
)

// Tolerance is the largest change that counts as Same.
const Tolerance = 0.05

// A Row is one measure of one benchmark or command. What is not known is NaN,
// and what has no bound is infinite.
type Row struct {
	Source  string // the later file, if several are compared with the first
	Package string
	Name    string // of a benchmark, without "Benchmark"
	Unit    Unit

	Old, New         Summary
	Ratio, Low, High float64 // new over old, and its interval
	P                float64 // of the U test, for saved results
	Verdict          Verdict
	// Instructions is new over old, for a time, or 0 if they were not counted. More need not take longer, so it gives no verdict.
	Instructions float64
}

// A subject is the benchmark or command that a row is of.
type subject struct{ source, pkg, name string }

func (r Row) subject() subject { return subject{r.Source, r.Package, r.Name} }

// A Summary is the values of one side.
type Summary struct {
	Median float64
	Spread float64 // half of the values are within this part of the median
	Runs   int
	AtMost bool // the true value may be lower
}

// A Report is the result of a comparison.
type Report struct {
	// Old and New say what was compared. If there was only one thing, Old is "" and
	// each row compares it with itself.
	Old, New   string
	OfCommands bool // the rows are of commands, whose mean would say nothing
	IsExcerpt  bool // nor would that of rows which were picked by their verdicts
	Rows       []Row
	// NoiseFloor is how much two runs of the same code typically differed, or 0.
	NoiseFloor float64
	Lines      []Line
	Outputs    []Output  // of commands and programs
	Failure    string    // how a run failed, if one did
	Gate       *Decision // to be printed with the rows, if there is a gate
	Warnings   notice.Warnings
}

// A Line is a statement whose cost has changed.
type Line struct {
	Package   string  `json:"package"`
	Benchmark string  `json:"benchmark"`
	File      string  `json:"file"`
	Line      int     `json:"line"`
	InOld     bool    `json:"in_old"` // the line number is of the old code, as the new has no such cost
	Function  string  `json:"function"`
	Text      string  `json:"text"`
	Unit      string  `json:"unit"`
	Old       float64 `json:"old"`
	New       float64 `json:"new"`
}

// Warn adds a warning, unless the report has it already.
func (r *Report) Warn(code, format string, args ...any) {
	r.Warnings.Add(code, format, args...)
}

// Fail warns that a run failed, which is an error to a Gate.
func (r *Report) Fail(format string, args ...any) {
	r.Warn("failed", format, args...)
	r.Failure = cmp.Or(r.Failure, fmt.Sprintf(format, args...))
}

// Add adds a row, and says if only its unit keeps it from a verdict.
func (r *Report) Add(row Row) {
	r.Rows = append(r.Rows, row)
	if row.Unit.isGuess && (row.Verdict == Better || row.Verdict == Worse) {
		r.Warn("unknown-direction", `less of %s is taken to be better; if more is, have the benchmark print "Unit %[1]s better=higher"`, row.Unit.Name)
	}
	if row.Unit.Name == Bytes && row.Verdict == Same && math.Abs(row.Ratio-1) > Tolerance {
		r.Warn("few-bytes", "a change of less than %g B/op counts as same, as it may be a buffer that grew once", row.Unit.grain())
	}
	if row.Unit.Better == Neither && row.Verdict == Unsure && (row.Low > 1 || row.High < 1) {
		r.Warn("unknown-direction", `%s changed, but is more of it better? Have the benchmark print "Unit %[1]s better=higher" or "better=lower"`, row.Unit.Name)
	}
}

// HasPairs reports whether anything was measured on both sides.
func (r *Report) HasPairs() bool {
	return slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Verdict != Missing })
}

// Loss returns the bounds of how much worse the new code is, as a part of the old value.
func (r Row) Loss() (least, most float64) {
	if r.Unit.Better == Higher {
		return 1 - r.High, 1 - r.Low
	}
	return r.Low - 1, r.High - 1
}

// rounding keeps 100 to 105 from being more than 5%.
const rounding = 1e-12

// Exceeds reports whether the row is surely worse by more than the threshold.
func (r Row) Exceeds(threshold float64) bool {
	least, _ := r.Loss()
	return r.Verdict == Worse && (threshold == 0 || least > threshold+rounding)
}

// A Mean is the geometric mean of the rows of one unit that are above zero on both sides.
type Mean struct {
	Source string  `json:"source,omitempty"`
	Unit   string  `json:"unit"`
	Old    float64 `json:"old"`
	New    float64 `json:"new"`
	Ratio  float64 `json:"ratio"`
	Rows   int     `json:"rows"`
}

func meanOf(rows []Row) (mean Mean, ok bool) {
	var logOld, logNew float64
	for _, row := range rows {
		if row.Old.Median > 0 && row.New.Median > 0 {
			logOld, logNew = logOld+math.Log(row.Old.Median), logNew+math.Log(row.New.Median)
			mean.Rows++
		}
	}
	n := float64(mean.Rows)
	mean.Source, mean.Unit = rows[0].Source, rows[0].Unit.Name
	mean.Old, mean.New, mean.Ratio = math.Exp(logOld/n), math.Exp(logNew/n), math.Exp((logNew-logOld)/n)
	return mean, mean.Rows > 0
}

// groupBy keeps the order in which the keys first appear.
func groupBy[K comparable](rows []Row, key func(Row) K) (groups [][]Row) {
	index := map[K]int{}
	for _, row := range rows {
		i, known := index[key(row)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[key(row)] = i
		}
		groups[i] = append(groups[i], row)
	}
	return groups
}

func (r *Report) byUnit() [][]Row {
	return groupBy(r.Rows, func(row Row) [2]string { return [2]string{row.Source, row.Unit.Name} })
}
