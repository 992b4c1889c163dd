package calltree

import (
	"math"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/query"
	"example.com/hotpath/internal/report"
)

// A Cost is a sum of samples.
type Cost struct {
	Value  int64
	Before int64 // in a comparison, the sum of the base; Value is then that of the other profile
	// Size is the room that it takes in a picture: the samples without their
	// signs, so that nothing cancels out.
	Size int64
}

// Add adds other to c.
func (c *Cost) Add(other Cost) {
	c.Value, c.Before, c.Size = c.Value+other.Value, c.Before+other.Before, c.Size+other.Size
}

func (c *Cost) subtract(other Cost) { c.Add(Cost{-other.Value, -other.Before, -other.Size}) }

// A Weighing says how a sample counts, by its label set. Nil counts each as it is.
type Weighing []Weight

// A Weight says how the samples of one label set count.
type Weight struct {
	Factor float64
	IsBase bool // the sample is stored negated, and goes to Cost.Before
	NoSize bool // it does not go to Cost.Size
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
	// Running sums over the samples, from zero. Most profiles need only sizes.
	sizes, values, befores []int64
}

// Select weighs the samples that the sieve keeps. It must be of the tree's profile.
func (t *Tree) Select(sieve *query.Sieve, weighing Weighing) *Selection {
	s := &Selection{tree: t, marks: append(sieve.Marks[:len(sieve.Marks):len(sieve.Marks)], 0)}
	unions := make([]query.Marks, len(t.parent))
	for branch, parent := range t.parent {
		unions[branch] = unions[parent] | s.marks[t.location[branch]]
	}
	// Whether a sample stays cannot be predicted, so its value is masked.
	var byUnion [math.MaxUint8 + 1]int64
	for union := range byUnion {
		byUnion[union] = mask(sieve.Keeps(query.Marks(union)))
	}
	values := t.values[sieve.SampleType]()
	kept := func(i int) int64 { return values[i] & byUnion[unions[t.leaf[i]]] & mask(!sieve.Unwanted[t.labels[i]]) }

	s.sizes = make([]int64, len(values)+1)
	if weighing == nil {
		var sum, signs int64
		for i := range values {
			value := kept(i)
			sum, signs = sum+value, signs|value
			s.sizes[i+1] = sum
		}
		if signs >= 0 {
			return s
		}
	}
	s.values, s.befores = make([]int64, len(s.sizes)), make([]int64, len(s.sizes))
	var sum Cost
	for i, labels := range t.labels {
		sum.Add(weighing.Cost(kept(i), labels))
		s.sizes[i+1], s.values[i+1], s.befores[i+1] = sum.Size, sum.Value, sum.Before
	}
	return s
}

func mask(keep bool) (bits int64) {
	if keep {
		bits = -1
	}
	return bits
}

// Total returns the cost of all that is selected.
func (s *Selection) Total() Cost { return s.cost(s.tree.below(0)) }

// A span is a range of samples.
type span struct{ start, end uint32 }

// below returns the samples whose stacks pass through a branch.
func (t *Tree) below(branch uint32) span { return span{t.first[branch], t.first[t.end[branch]]} }

// at returns those that end there.
func (t *Tree) at(branch uint32) span { return span{t.first[branch], t.first[branch+1]} }

func (s *Selection) size(samples span) int64 { return s.sizes[samples.end] - s.sizes[samples.start] }

func (s *Selection) cost(samples span) Cost {
	size := s.size(samples)
	if s.values == nil {
		return Cost{Value: size, Size: size}
	}
	return Cost{s.values[samples.end] - s.values[samples.start], s.befores[samples.end] - s.befores[samples.start], size}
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
