package explain

import (
	"cmp"
	"path/filepath"
	"slices"
)

// An Allocation is what a line puts on the heap itself, or in calls that were inlined.
type Allocation struct {
	Path  string // on this machine
	Line  int
	Share Share
	PerOp *PerOp // nil without benchmarks
}

// allocations lists the lines that themselves allocate, in no order.
func (a *analysis) allocations(tallies map[*site]*tally) (list []Allocation) {
	for s, t := range tallies {
		bytes, objects := &t.accounts[allocBytes], &t.accounts[allocObjects]
		if s == nil || bytes.direct <= 0 {
			continue
		}
		path := a.paths[s.File]
		if path == "" && isRenamed(s.File) {
			path = filepath.FromSlash(s.File)
		}
		if path == "" {
			continue
		}
		found := Allocation{Path: path, Line: int(s.Line), Share: Share{AllocBytes: round(bytes.direct), AllocObjects: round(objects.direct)}}
		r := slices.MaxFunc(a.runs, func(x, y *run) int { return cmp.Compare(t.inRun(x)[allocBytes], t.inRun(y)[allocBytes]) })
		if b := r.benchmark; b != nil && objects.amount > 0 {
			found.PerOp = &PerOp{b.Name, roughly(t.inRun(r)[allocObjects] * b.AllocsPerOp * objects.direct / objects.amount),
				roughly(t.inRun(r)[allocBytes] * b.BytesPerOp * bytes.direct / bytes.amount)}
		}
		list = append(list, found)
	}
	return list
}
