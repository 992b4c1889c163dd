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
	s.kept.put(t.below(0), true)
	if sieve.Selects {
		s.require(Condition{s.marked(query.Focused), true})
		s.require(Condition{s.marked(query.Ignored), false})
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

func (s *Selection) marked(mark query.Marks) []bool {
	locations := make([]bool, len(s.marks))
	for id, marks := range s.marks {
		locations[id] = marks&mark != 0
	}
	return locations
}

// require removes the branches that a condition rules out, or the gaps between those that it asks for.
func (s *Selection) require(c Condition) {
	gap := s.tree.below(0)
	for _, branch := range s.tree.topmost(c.Locations) {
		unwanted := s.tree.below(branch)
		if c.IsWanted {
			unwanted, gap.start = span{gap.start, unwanted.start}, unwanted.end
		}
		s.kept.put(unwanted, false)
	}
	if c.IsWanted {
		s.kept.put(gap, false)
	}
}

// Total returns the cost of all that is selected.
func (s *Selection) Total() Cost { return s.cost(s.tree.below(0)) }

// ByLabels returns the cost of each label set that is selected.
func (s *Selection) ByLabels() map[profile.LabelSetID]Cost {
	costs := map[profile.LabelSetID]Cost{}
	for rank, i := range s.kept.all() {
		cost := s.between(rank, rank+1)
		cost.Add(costs[s.tree.labels[i]])
		costs[s.tree.labels[i]] = cost
	}
	return costs
}

func (s *Selection) size(samples span) int64 {
	return s.sizes[s.kept.rank(samples.end)] - s.sizes[s.kept.rank(samples.start)]
}

func (s *Selection) cost(samples span) Cost {
	return s.between(s.kept.rank(samples.start), s.kept.rank(samples.end))
}

// between returns the cost of the kept samples from one rank up to another.
func (s *Selection) between(start, end int) Cost {
	if s.costs != nil {
		return s.costs[end].minus(s.costs[start])
	}
	size := s.sizes[end] - s.sizes[start]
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
	nodes int
	// The frames of a location are frames[starts[id]:starts[id+1]], innermost first; none if it is hidden.
	starts []uint32
	frames []report.Frame
}

// Stacks applies the nodes of the sieve's view to the selection.
func (s *Selection) Stacks(nodes Framer) *Stacks {
	stacks := &Stacks{Selection: s, nodes: nodes.Len(), starts: make([]uint32, len(s.marks)+1)}
	for id, marks := range s.marks {
		if marks&query.Visible != 0 {
			stacks.frames = append(stacks.frames, nodes.At(profile.LocationID(id))...)
		}
		stacks.starts[id+1] = uint32(len(stacks.frames))
	}
	return stacks
}

func (s *Stacks) framesOf(id profile.LocationID) []report.Frame {
	return s.frames[s.starts[id]:s.starts[id+1]]
}

func (s *Stacks) framesAt(branch uint32) []report.Frame {
	return s.framesOf(s.tree.location[branch])
}
