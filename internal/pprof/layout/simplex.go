package layout

import "math"

// A spring keeps its head at least length after its tail, and pulls the two
// together with a constant force.
type spring struct {
	tail, head    int
	length, force int
}

// A simplex finds the positions, on a line, at which a set of springs holds
// the least energy. Both the row of a box and its place in the row are such
// problems. This is the network simplex method, as applied to drawing by
// Gansner, Koutsofios, North and Vo (1993).
//
// It keeps a spanning tree of springs that are at their least length. Cutting
// a tree spring parts the points in two; if the net force drives the parts
// apart, they move until another spring stops them, and that spring joins the
// tree. Positions are valid after each step, so it can stop at any time.
type simplex struct {
	springs []spring
	points  []simplexPoint // the last is the root: a wall before all others
	visit   int            // marks the points of the current part
	part    []int
	cursor  int // where the search for a spring to cut resumes
	steps   int // work done so far
}

type simplexPoint struct {
	position int
	links    []link
	parent   int // in the tree; none for the root
	hanger   int // the spring to parent
	size     int // of the subtree
	pull     int // net force on the subtree, toward higher positions
	visit    int
}

// A link is a spring as seen from one of its ends.
type link struct {
	spring, other int32
}

const (
	none = -1

	// maxSimplexSteps is under a second of work. Graphs of hundreds of boxes
	// reach the optimum long before.
	maxSimplexSteps = 40_000_000
)

// newSimplex starts with each of n points as low as it can be. The springs
// must form no cycle.
func newSimplex(n int, springs []spring) *simplex {
	root := n
	blockers := make([]int, n+1)
	for _, sp := range springs {
		blockers[sp.head]++
	}
	for p := range n {
		if blockers[p] == 0 {
			springs = append(springs, spring{tail: root, head: p})
			blockers[p]++
		}
	}

	s := &simplex{springs: springs, points: make([]simplexPoint, n+1)}
	for p := range s.points {
		s.points[p] = simplexPoint{parent: none, size: 1}
	}
	for i, sp := range springs {
		tail, head := &s.points[sp.tail], &s.points[sp.head]
		tail.links = append(tail.links, link{int32(i), int32(sp.head)})
		head.links = append(head.links, link{int32(i), int32(sp.tail)})
		tail.pull += sp.force
		head.pull -= sp.force
	}

	sorted := append(make([]int, 0, n+1), root)
	for i := 0; i < len(sorted); i++ {
		p := sorted[i]
		for _, l := range s.points[p].links {
			sp := springs[l.spring]
			if sp.tail != p {
				continue
			}
			head := &s.points[sp.head]
			if least := s.points[p].position + sp.length; head.parent == none || least > head.position {
				head.position, head.parent, head.hanger = least, p, int(l.spring)
			}
			blockers[sp.head]--
			if blockers[sp.head] == 0 {
				sorted = append(sorted, sp.head)
			}
		}
	}
	for i := n; i > 0; i-- {
		child := &s.points[sorted[i]]
		s.points[child.parent].size += child.size
		s.points[child.parent].pull += child.pull
	}
	return s
}

func (s *simplex) root() int { return len(s.points) - 1 }

// position returns the distance of p from the wall.
func (s *simplex) position(p int) int {
	return s.points[p].position - s.points[s.root()].position
}

// relax moves the points until the energy is least, and reports false if it
// had to stop short of that.
func (s *simplex) relax() bool {
	for s.steps < maxSimplexSteps {
		p := s.mostStrained()
		if p == none {
			return true
		}
		direction := s.selectPart(p)
		// A force that parts the two sides comes from a spring between them,
		// so there always is a stop.
		stop, slack := s.firstStop(direction)
		s.movePart(direction * slack)
		s.rehang(p, stop)
	}
	return false
}

// away returns the direction, 1 or -1, in which p can leave its parent.
func (s *simplex) away(p int) int {
	if s.springs[s.points[p].hanger].head == p {
		return 1
	}
	return -1
}

// mostStrained returns a point whose subtree is pulled away from its parent,
// the most strongly among the next few, or none.
func (s *simplex) mostStrained() int {
	const candidates = 20
	best, bestStrain, found := none, 0, 0
	for range s.root() {
		s.steps++
		s.cursor++
		if s.cursor >= s.root() {
			s.cursor = 0
		}
		strain := s.points[s.cursor].pull * s.away(s.cursor)
		if strain <= 0 {
			continue
		}
		if strain > bestStrain {
			best, bestStrain = s.cursor, strain
		}
		found++
		if found == candidates {
			break
		}
	}
	return best
}

// selectPart cuts the tree above p, makes the smaller side the current part,
// and returns the direction in which that part leaves the other.
func (s *simplex) selectPart(p int) (direction int) {
	cut, start, direction := s.points[p].hanger, p, s.away(p)
	if 2*s.points[p].size > len(s.points) {
		start, direction = s.points[p].parent, -direction
	}
	s.visit++
	s.points[start].visit = s.visit
	s.part = append(s.part[:0], start)
	for i := 0; i < len(s.part); i++ {
		point := &s.points[s.part[i]]
		s.steps += len(point.links)
		for _, l := range point.links {
			other, sp := &s.points[l.other], int(l.spring)
			inTree := sp == point.hanger && point.parent != none || sp == other.hanger && other.parent != none
			if inTree && sp != cut && other.visit != s.visit {
				other.visit = s.visit
				s.part = append(s.part, int(l.other))
			}
		}
	}
	return direction
}

// firstStop returns the spring that first stops the current part from moving
// in a direction, and how far the part can go.
func (s *simplex) firstStop(direction int) (stop, slack int) {
	stop, slack = none, math.MaxInt
	for _, p := range s.part {
		for _, l := range s.points[p].links {
			if s.points[l.other].visit == s.visit {
				continue
			}
			sp := &s.springs[l.spring]
			if (sp.tail == p) != (direction > 0) {
				continue
			}
			if play := s.points[sp.head].position - s.points[sp.tail].position - sp.length; play < slack {
				stop, slack = int(l.spring), play
			}
		}
	}
	return stop, slack
}

func (s *simplex) movePart(distance int) {
	for _, p := range s.part {
		s.points[p].position += distance
	}
}

// rehang detaches the subtree at top and hangs it by another spring.
func (s *simplex) rehang(top, hanger int) {
	inside, outside := s.springs[hanger].tail, s.springs[hanger].head
	if !s.sameSide(inside, top) {
		inside, outside = outside, inside
	}
	size, pull := s.points[top].size, s.points[top].pull

	// The subtree moves from one branch to another; above their fork nothing
	// changes. An ancestor is always the bigger, so climb from the smaller.
	for loser, gainer := s.points[top].parent, outside; loser != gainer; s.steps++ {
		if l, g := &s.points[loser], &s.points[gainer]; l.size < g.size {
			l.size, l.pull, loser = l.size-size, l.pull-pull, l.parent
		} else {
			g.size, g.pull, gainer = g.size+size, g.pull+pull, g.parent
		}
	}

	// The path from inside up to top turns over.
	parent, sizeBelow, pullBelow := outside, 0, 0
	for p := inside; parent != top; s.steps++ {
		point := &s.points[p]
		old := *point
		point.parent, point.hanger = parent, hanger
		point.size, point.pull = size-sizeBelow, pull-pullBelow
		parent, hanger, sizeBelow, pullBelow = p, old.hanger, old.size, old.pull
		p = old.parent
	}
}

// sameSide reports whether both or neither of p and q are in the current part.
func (s *simplex) sameSide(p, q int) bool {
	return (s.points[p].visit == s.visit) == (s.points[q].visit == s.visit)
}
