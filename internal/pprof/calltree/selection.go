package calltree

import (
	"math"
	"slices"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A Cost is a sum of samples.
type Cost struct {
	Value  int64
	Before int64 // in a comparison, the sum of the base; Value is then that of the other profile
	// Size is the room that it takes in a picture: the samples without their
	// signs, so that nothing cancels out.
	Size int64
	// Spread is the size of each sample times its Weight.Coarseness. It measures the noise of the sum.
	Spread int64
}

// Add adds other to c.
func (c *Cost) Add(other Cost) {
	c.Value += other.Value
	c.Before += other.Before
	c.Size += other.Size
	c.Spread += other.Spread
}

func (c Cost) minus(other Cost) Cost {
	return Cost{c.Value - other.Value, c.Before - other.Before, c.Size - other.Size, c.Spread - other.Spread}
}

// A Weighing says how a sample counts, by its label set. Nil counts each as it is.
type Weighing []Weight

// A Weight says how the samples of one label set count.
type Weight struct {
	Factor     float64
	Coarseness float64 // the factor against the largest of all
	IsBase     bool    // the sample is stored negated, and goes to Cost.Before
	NoSize     bool    // it does not go to Cost.Size
}

// Apply multiplies a value by the factor.
func (w *Weight) Apply(value int64) int64 {
	if w.Factor == 1 { // a float64 cannot hold every value
		return value
	}
	return int64(math.Round(float64(value) * w.Factor))
}

// Cost returns what one sample costs.
func (w Weighing) Cost(value int64, labels profile.LabelSetID) Cost {
	if w == nil {
		return Cost{Value: value, Size: max(value, -value)}
	}
	weight := &w[labels]
	value = weight.Apply(value)
	c := Cost{Value: value, Size: max(value, -value)}
	c.Spread = int64(float64(c.Size) * weight.Coarseness)
	if weight.IsBase {
		c.Value, c.Before = 0, -value
	}
	if weight.NoSize {
		c.Size = 0
	}
	return c
}

// A Selection is the samples of a tree that pass a sieve. It never changes.
type Selection struct {
	tree  *Tree
	marks []query.Marks // by location, with one for the root's
	kept  sampleSet
	// Running sums over the kept samples, from zero. Most profiles need only sizes.
	sizes []int64
	costs []Cost
}

// A Condition keeps the samples whose stacks have any of some locations, or else those that have none.
type Condition struct {
	Locations []bool
	IsWanted  bool
}

// Select weighs the samples that the sieve and all conditions keep. They must be of the tree's profile.
func (t *Tree) Select(sieve *query.Sieve, weighing Weighing, conditions ...Condition) *Selection {
	s := &Selection{tree: t, marks: append(slices.Clip(sieve.Marks), 0), kept: newSampleSet(len(t.leaf))}
	s.sift(sieve)
	for _, c := range conditions {
		s.require(c)
	}
	values, count := t.values[sieve.SampleType](), s.kept.number()
	s.sizes = make([]int64, count+1)
	if weighing == nil {
		var sum, signs int64
		for rank, i := range s.kept.all() {
			sum, signs = sum+values[i], signs|values[i]
			s.sizes[rank+1] = sum
		}
		if signs >= 0 {
			return s
		}
	}
	s.costs = make([]Cost, count+1)
	var sum Cost
	for rank, i := range s.kept.all() {
		sum.Add(weighing.Cost(values[i], t.labels[i]))
		s.sizes[rank+1], s.costs[rank+1] = sum.Size, sum
	}
	return s
}

// sift decides whole branches at a time.
func (s *Selection) sift(sieve *query.Sieve) {
	t := s.tree
	if !sieve.Selects {
		s.kept.put(t.below(0), true)
	} else {
		for branch := s.nextMarked(1, query.Focused); branch < t.end[0]; branch = s.nextMarked(t.end[branch], query.Focused) {
			s.kept.put(t.below(branch), true)
		}
		if slices.ContainsFunc(s.marks, func(m query.Marks) bool { return m&query.Ignored != 0 }) {
			for branch := s.nextMarked(1, query.Ignored); branch < t.end[0]; branch = s.nextMarked(t.end[branch], query.Ignored) {
				s.kept.put(t.below(branch), false)
			}
		}
		for branch := uint32(1); branch < t.end[0]; {
			if s.marks[t.location[branch]]&query.Visible != 0 {
				branch = t.end[branch]
			} else { // nothing is left of the stacks that end here
				s.kept.put(t.at(branch), false)
				branch++
			}
		}
	}
	if sieve.Unwanted != nil {
		s.kept.removeWhere(func(i int) bool { return sieve.Unwanted[t.labels[i]] })
	}
}

// require removes the branches that a condition rules out, or the gaps between those that it asks for.
func (s *Selection) require(c Condition) {
	t, gap := s.tree, s.tree.below(0)
	for branch := uint32(1); branch < t.end[0]; {
		if !c.Locations[t.location[branch]] {
			branch++
			continue
		}
		unwanted := t.below(branch)
		if c.IsWanted {
			unwanted, gap.start = span{gap.start, unwanted.start}, unwanted.end
		}
		s.kept.put(unwanted, false)
		branch = t.end[branch]
	}
	if c.IsWanted {
		s.kept.put(gap, false)
	}
}

// nextMarked returns the first branch from this one on whose location has a mark, or the tree's end.
func (s *Selection) nextMarked(branch uint32, mark query.Marks) uint32 {
	marks := s.marks
	for i, location := range s.tree.location[branch:] {
		if marks[location]&mark != 0 {
			return branch + uint32(i)
		}
	}
	return s.tree.end[0]
}

// Total returns the cost of all that is selected.
func (s *Selection) Total() Cost { return s.cost(s.tree.below(0)) }

// ByLabels returns the cost of each label set that is selected.
func (s *Selection) ByLabels() map[profile.LabelSetID]Cost {
	costs := map[profile.LabelSetID]Cost{}
	for _, i := range s.kept.all() {
		cost := s.cost(span{uint32(i), uint32(i) + 1})
		cost.Add(costs[s.tree.labels[i]])
		costs[s.tree.labels[i]] = cost
	}
	return costs
}

// A span is a range of samples.
type span struct{ start, end uint32 }

// below returns the samples whose stacks pass through a branch.
func (t *Tree) below(branch uint32) span { return span{t.first[branch], t.first[t.end[branch]]} }

// at returns those that end there.
func (t *Tree) at(branch uint32) span { return span{t.first[branch], t.first[branch+1]} }

func (s *Selection) size(samples span) int64 {
	return s.sizes[s.kept.rank(samples.end)] - s.sizes[s.kept.rank(samples.start)]
}

func (s *Selection) cost(samples span) Cost {
	if s.costs != nil {
		return s.costs[s.kept.rank(samples.end)].minus(s.costs[s.kept.rank(samples.start)])
	}
	size := s.size(samples)
	return Cost{Value: size, Size: size}
}

// A Framer turns locations into frames, as report.Nodes does.
type Framer interface {
	Len() int
	At(profile.LocationID) []report.Frame
}

// Stacks is a selection in terms of nodes: functions, lines or whatever else.
type Stacks struct {
	*Selection
	nodes  int
	frames [][]report.Frame // by location, innermost first; none if it is hidden
}

// Stacks applies the nodes of the sieve's view to the selection.
func (s *Selection) Stacks(nodes Framer) *Stacks {
	frames := make([][]report.Frame, len(s.marks))
	for id, marks := range s.marks {
		if marks&query.Visible != 0 {
			frames[id] = nodes.At(profile.LocationID(id))
		}
	}
	return &Stacks{s, nodes.Len(), frames}
}

func (s *Stacks) framesAt(branch uint32) []report.Frame { return s.frames[s.tree.location[branch]] }
