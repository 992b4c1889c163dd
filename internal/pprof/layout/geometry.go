package layout

import "math"

// A Point is a position.
type Point struct{ X, Y float64 }

// A Size is the extent of a box or a label.
type Size struct{ Width, Height float64 }

// A Rect reaches from its top left corner to its bottom right corner.
type Rect struct{ Min, Max Point }

// Size returns the extent of r.
func (r Rect) Size() Size { return Size{r.Max.X - r.Min.X, r.Max.Y - r.Min.Y} }

// Center returns the middle of r.
func (r Rect) Center() Point { return r.Min.mix(r.Max, 0.5) }

// at returns a rectangle of size s with its top left corner at (x, y).
func (s Size) at(x, y float64) Rect { return Rect{Point{x, y}, Point{x + s.Width, y + s.Height}} }

func (p Point) minus(q Point) Point      { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) cross(q Point) float64    { return p.X*q.Y - p.Y*q.X }
func (p Point) distance(q Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }

// mix returns the point that lies the given share of the way from p to q.
func (p Point) mix(q Point, share float64) Point {
	return Point{p.X + (q.X-p.X)*share, p.Y + (q.Y-p.Y)*share}
}

// toward returns the point at the given distance from p in the direction of q.
func (p Point) toward(q Point, distance float64) Point {
	return p.mix(q, distance/p.distance(q))
}

// A gate is a level stretch that an edge must pass through.
type gate struct{ left, right, y float64 }

func gateAt(p Point) gate { return gate{p.X, p.X, p.Y} }

// tautPath returns the corners of the shortest path through gates, which are
// in strict order from top to bottom. The first and the last are points.
func tautPath(gates []gate) []Point {
	path := []Point{{gates[0].left, gates[0].y}}
	for from := 0; from < len(gates)-1; {
		var corner Point
		from, corner = nextCorner(gates, from, path[len(path)-1])
		path = append(path, corner)
	}
	return path
}

// nextCorner looks down from eye, in gates[from], through the gates below. The
// view narrows until a gate lies wholly to one side of it; the path then bends
// around the post that hides that gate.
func nextCorner(gates []gate, from int, eye Point) (int, Point) {
	leftmost, rightmost := math.Inf(-1), math.Inf(1) // slopes, as x over y
	var leftPost, rightPost int
	for i := from + 1; i < len(gates); i++ {
		depth := gates[i].y - eye.Y
		left, right := (gates[i].left-eye.X)/depth, (gates[i].right-eye.X)/depth
		switch {
		case right < leftmost:
			return leftPost, Point{gates[leftPost].left, gates[leftPost].y}
		case left > rightmost:
			return rightPost, Point{gates[rightPost].right, gates[rightPost].y}
		}
		if left >= leftmost {
			leftmost, leftPost = left, i
		}
		if right <= rightmost {
			rightmost, rightPost = right, i
		}
	}
	last := len(gates) - 1
	return last, Point{gates[last].left, gates[last].y}
}

// rounded turns a path into cubic Bézier segments that cut its corners, but
// never stray from it by more than tolerance.
func rounded(path []Point, tolerance float64) []Point {
	curve := []Point{path[0]}
	lineTo := func(to Point) {
		if from := curve[len(curve)-1]; from.distance(to) > 1e-6 {
			curve = append(curve, from.mix(to, 1.0/3), from.mix(to, 2.0/3), to)
		}
	}
	for i := 1; i < len(path)-1; i++ {
		before, corner, after := path[i-1], path[i], path[i+1]
		in, out := corner.distance(before), corner.distance(after)
		// A parabola that leaves the path at most reach from the corner strays
		// from it by at most reach × sine / 4.
		sine := math.Abs(before.minus(corner).cross(after.minus(corner))) / (in * out)
		reach := 4 * tolerance / sine
		start, end := corner.toward(before, min(reach, in/2)), corner.toward(after, min(reach, out/2))
		lineTo(start)
		curve = append(curve, start.mix(corner, 2.0/3), end.mix(corner, 2.0/3), end)
	}
	lineTo(path[len(path)-1])
	return curve
}

// rightmostBetween returns the greatest x on a downward path from top to bottom.
func rightmostBetween(path []Point, top, bottom float64) float64 {
	x := math.Inf(-1)
	for i, to := range path[1:] {
		from := path[i]
		if to.Y < top || from.Y > bottom {
			continue
		}
		for _, y := range []float64{max(from.Y, top), min(to.Y, bottom)} {
			x = max(x, from.mix(to, (y-from.Y)/(to.Y-from.Y)).X)
		}
	}
	return x
}
