package attribute

import (
	"math"
	"path/filepath"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A Cost is the share of one line of the user's code, in a test or not.
type Cost struct {
	File, Function string // as the profile has them
	Path           string // on this machine, if that is known
	Line           int
	Share          finding.Share
	Variance       finding.Share // that sampling gives the Share
	// Direct is the memory that the line allocates itself, or in calls that were inlined.
	Direct finding.Share
	PerOp  *finding.PerOp // of Direct; nil without benchmarks
}

// RecordedCosts returns the Costs of a recording whose source is still where it was built.
func RecordedCosts(r *recording.Recording) []Cost {
	a := New(OwnCode(r, nil, nil), srcfile.NewFinder(srcfile.Options{Dir: r.Packages[0].Dir}), RunsOf(r)...)
	return a.Costs(a.Charge())
}

// Costs lists the lines that are charged, in no order.
func (a *Charger) Costs(tallies map[*Site]*Tally) (list []Cost) {
	for s, t := range tallies {
		if s == nil || t.Share() == (finding.Share{}) {
			continue
		}
		bytes, objects := t.Bytes(), t.Objects()
		cost := Cost{File: s.File, Function: s.Name, Path: a.Paths[s.File], Line: int(s.Line), Share: t.Share()}
		cost.Direct = finding.Share{AllocBytes: finding.Round(bytes.Direct), AllocObjects: finding.Round(objects.Direct)}
		for r := range finding.ResourceCount {
			*cost.Variance.Of(r) = t.Accounts[r].Variance
		}
		if cost.Path == "" && origin.IsRenamed(s.File) {
			cost.Path = filepath.FromSlash(s.File)
		}
		if r := a.MainRun(t, finding.AllocBytes); r.Benchmark != nil && objects.Amount > 0 && bytes.Amount > 0 {
			shares := t.InRun(r)
			cost.PerOp = r.PerOp(
				shares[finding.AllocObjects]*objects.Direct/objects.Amount, shares[finding.AllocBytes]*bytes.Direct/bytes.Amount)
		}
		list = append(list, cost)
	}
	return list
}

// PerOp turns shares of a benchmark's allocations into figures for one operation.
func (r *Run) PerOp(objects, bytes float64) *finding.PerOp {
	b := r.Benchmark
	return &finding.PerOp{
		Benchmark: b.Name, Allocs: roughly(objects * b.AllocsPerOp), Bytes: roughly(bytes * b.BytesPerOp),
	}
}

// roughly keeps the two digits that an estimate from samples deserves.
func roughly(value float64) float64 {
	if value < 0.05 {
		return 0
	}
	unit := math.Pow10(max(int(math.Floor(math.Log10(value)))-1, -1))
	if unit < 1 {
		return math.Round(value*10) / 10
	}
	return math.Round(value/unit) * unit
}
