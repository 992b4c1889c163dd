package workbench

import (
	"slices"
	"sync"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/profile"
)

// A subject is one profile of a workbench. In a comparison it also holds the
// base's samples, marked and negated.
type subject struct {
	kind string
	*profile.Profile
	after, before side               // before is zero unless there are two inputs
	compares      bool               // also true of a file that was saved with -diff_base
	isFolded      bool               // some functions have no lines; see alignment
	saved         map[int]savedScale // by sample type, if it is a comparison that was saved

	tree     func() *calltree.Tree
	totals   []func() []setTotal // by sample type
	wallType func() int          // the sample type that is wall time, whatever it is called, or -1
}

// A side is a profile as it was measured.
type side struct {
	input *Input
	*profile.Profile
}

// A setTotal adds up the samples of one label set, with their signs and without.
type setTotal struct{ sum, size int64 }

func newSubject(kind string, p *profile.Profile, after, before side) *subject {
	s := &subject{kind: kind, Profile: p, after: after, before: before}
	s.compares = before.input != nil || slices.ContainsFunc(p.LabelSets, profile.LabelSet.IsBase)
	if s.compares && before.input == nil {
		s.saved = savedScales(p)
	}
	s.tree = sync.OnceValue(func() *calltree.Tree { return calltree.New(p) })
	s.wallType = sync.OnceValue(func() int { return attribute.WallType(after.Profile) })
	for sampleType := range p.SampleTypes {
		s.totals = append(s.totals, sync.OnceValue(func() []setTotal {
			totals := make([]setTotal, len(p.LabelSets))
			for batch := range p.Samples.Batches(sampleType) {
				for i, value := range batch.Values {
					total := &totals[batch.Labels(i)]
					total.sum, total.size = total.sum+value, total.size+max(value, -value)
				}
			}
			return totals
		}))
	}
	return s
}

// isWall reports whether a sample type counts goroutines that wait as well as those that run.
// So does the count of samples beside it.
func (s *subject) isWall(sampleType string) bool {
	t := s.wallType()
	return t >= 0 && (sampleType == s.after.SampleTypes[t].Name || sampleType == "samples")
}

func (s *subject) sides() []side {
	if s.before.input == nil {
		return []side{s.after}
	}
	return []side{s.after, s.before}
}
