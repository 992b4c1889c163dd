package workbench

import (
	"slices"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
)

// ownFrames is a scene's nodes with only the user's frames, so that the flat cost of each
// takes in the libraries that it calls.
type ownFrames struct {
	*scene
	isOwn []bool // by node
}

func (o ownFrames) Len() int { return o.nodes.Len() }

func (o ownFrames) At(id profile.LocationID) []report.Frame {
	return slices.DeleteFunc(slices.Clone(o.nodes.At(id)), func(f report.Frame) bool { return !o.isOwn[f.Node()] })
}

// charges returns what each of the user's functions is to blame for, by its ID: its cost or,
// in a comparison, the change in that.
func (s evaluation) charges() map[string]int64 {
	own := ownFrames{s.scene, make([]bool, s.nodes.Len())}
	for id := range own.isOwn {
		f := s.function(report.NodeID(id))
		own.isOwn[id] = f != nil && s.names.isOwn(f.Name, f.File)
	}
	charges := map[string]int64{}
	for id, sum := range s.selection.Stacks(own).Sums() {
		if sum.Flat != (calltree.Cost{}) {
			charges[s.names.id(report.NodeID(id))] += sum.Flat.Value - sum.Flat.Before
		}
	}
	return charges
}

// fastestGrowing returns the user's function whose live memory or goroutines grew most from the first
// quarter of a store's range to the last, or "". The mean that the views show hides that.
func (w *Workbench) fastestGrowing(q Query) string {
	shown := w.after.shown
	quarter := (shown.To - shown.From) / 4
	if w.after.history == nil || w.before != nil || quarter <= 0 {
		return ""
	}
	q, err := w.Resolve(q)
	if err != nil || !isGauge(q.SampleIndex) {
		return ""
	}
	ends, err := w.Between(Range{shown.To - quarter, shown.To}, Range{shown.From, shown.From + quarter})
	if err != nil {
		return ""
	}
	q.Granularity, q.Scale = "", AsMeasured
	s, err := ends.evaluate(q, "")
	if err != nil {
		return ""
	}
	var most int64
	for id, growth := range s.charges() {
		if growth > most || growth == most && id < s.Selected {
			s.Selected, most = id, growth
		}
	}
	if cost := s.amount(s.Through(s.selected())); s.value(most) <= float64(cost.Noise) || cost.Before > some*cost.Value {
		return ""
	}
	return s.Selected
}
