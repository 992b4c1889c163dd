package behave

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A tier says how far a case got towards showing a difference.
type tier int

const (
	cold   tier = iota
	warm        // it came into a changed function
	hot         // it ran a changed line
	astray      // and the sides then took other ways through the code that they share
	tiers
)

// A corpus has the cases that are worth mutating. Each tier keeps its own record of what has been
// seen, as a branch that many cases take is news when it is first taken after a changed line.
type corpus struct {
	sides   [2]*side
	entries [2][tiers][]*entry   // the honest, and the forged
	seen    [2][tiers][2][]uint8 // likewise, and by side and counter: the bits of marks
	counts  [2][]int32           // of the cases that moved each counter
}

// A result is a case that has run.
type result struct {
	wire.Case
	hits     [2][]wire.Hit
	level    tier
	isForged bool
}

// shelf keeps forged cases apart. What one has found is worth finding again.
func (r result) shelf() int {
	if r.isForged {
		return 1
	}
	return 0
}

type entry struct {
	wire.Case
	level            tier
	isForged, isNear bool
	marks            []mark // some that it was the first to make
	size, turns      int
}

// A mark is a counter that has moved, with a bit for how often.
type mark struct {
	side, counter int
	bit           uint8
}

func newCorpus(sides [2]*side) *corpus {
	counts := [2][]int32{make([]int32, sides[before].Counters), make([]int32, sides[after].Counters)}
	return &corpus{sides: sides, counts: counts}
}

// markOf tells few counts apart, and in unchanged code fewer still. Otherwise to be longer would always be news.
func (c *corpus) markOf(side int, hit wire.Hit) mark {
	class := min(hit.Magnitude()-1, 1)
	if c.sides[side].IsNear[hit.Counter()] {
		class = min(hit.Magnitude()/2, 4)
	}
	return mark{side, hit.Counter(), 1 << class}
}

// offer keeps a case if it has done something new for its tier, and reports that.
func (c *corpus) offer(r result) bool {
	const mostMarks = 12
	var near, far []mark
	for side, hits := range r.hits {
		seen := &c.seen[r.shelf()][r.level][side]
		if *seen == nil {
			*seen = make([]uint8, len(c.counts[side]))
		}
		for _, hit := range hits {
			m := c.markOf(side, hit)
			c.counts[side][m.counter]++
			if (*seen)[m.counter]&m.bit != 0 {
				continue
			}
			(*seen)[m.counter] |= m.bit
			if c.sides[side].IsNear[m.counter] {
				near = append(near, m)
			} else {
				far = append(far, m)
			}
		}
	}
	marks := slices.Concat(near, far[:min(len(far), mostMarks)])
	if len(marks) > 0 {
		e := c.keep(r)
		e.marks, e.isNear = marks, near != nil
	}
	return len(marks) > 0
}

// keep adds a case whatever it has done.
func (c *corpus) keep(r result) *entry {
	e := &entry{Case: r.Case, level: r.level, isForged: r.isForged, size: sizeOf(r.Case)}
	c.entries[r.shelf()][r.level] = append(c.entries[r.shelf()][r.level], e)
	return e
}

// improve puts a case in place of the one that it came from, if it is smaller and does as well.
func (c *corpus) improve(parent *entry, r result) {
	isLost := func(m mark) bool {
		i, _ := slices.BinarySearch(r.hits[m.side], wire.NewHit(m.counter, 0))
		return i == len(r.hits[m.side]) || c.markOf(m.side, r.hits[m.side][i]) != m
	}
	isWorse := r.level < parent.level || r.isForged && !parent.isForged
	if isWorse || parent.marks == nil || slices.ContainsFunc(parent.marks, isLost) {
		return
	}
	if size := sizeOf(r.Case); size < parent.size {
		parent.Case, parent.size = r.Case, size
	}
}

// best returns the highest tier that has any honest case.
func (c *corpus) best() tier {
	level := astray
	for level > cold && len(c.entries[0][level]) == 0 {
		level--
	}
	return level
}

// pick favours the higher tiers, and within one the small cases that go where few others do. It may return nil.
func (c *corpus) pick(random *rand.Rand, isForged bool) (chosen *entry) {
	const contestants = 4
	var entries []*entry
	for _, level := range slices.Backward(c.entries[result{isForged: isForged}.shelf()][:]) {
		if len(level) > 0 && (entries == nil || random.IntN(3) == 0) {
			entries = level
		} else if len(level) > 0 {
			break
		}
	}
	for range min(contestants, len(entries)) {
		if e := entries[random.IntN(len(entries))]; chosen == nil || c.price(e) < c.price(chosen) {
			chosen = e
		}
	}
	if chosen != nil {
		chosen.turns++
	}
	return chosen
}

func (c *corpus) price(e *entry) float64 {
	rarest := int32(1000)
	for _, m := range e.marks {
		rarest = min(rarest, c.counts[m.side][m.counter])
	}
	price := float64((200+e.size)*(e.turns+5)) * math.Sqrt(float64(rarest))
	if !e.isNear {
		price *= 3
	}
	return price
}

func sizeOf(c wire.Case) (size int) {
	c.Walk(func(v *wire.Value) { size += 4 + len(v.Text)/2 })
	return size + 16*len(c)
}
