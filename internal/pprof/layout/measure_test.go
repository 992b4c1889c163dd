package layout

import (
	"cmp"
	"fmt"
	"slices"
)

// flatten returns a polyline that follows a route to its tip.
func flatten(r Route) []Point {
	const pieces = 12
	line := []Point{r.Curve[0]}
	for c := r.Curve; len(c) >= 4; c = c[3:] {
		for i := 1; i <= pieces; i++ {
			t := float64(i) / pieces
			a, b, d := c[0].mix(c[1], t), c[1].mix(c[2], t), c[2].mix(c[3], t)
			line = append(line, a.mix(b, t).mix(b.mix(d, t), t))
		}
	}
	return append(line, r.Tip)
}

func segmentsCross(a, b, c, d Point) bool {
	side := func(p, q, r Point) bool { return q.minus(p).cross(r.minus(p)) > 1e-9 }
	return side(a, b, c) != side(a, b, d) && side(c, d, a) != side(c, d, b)
}

// countCrossings counts the places where the curves of two edges cross.
func countCrossings(d *Drawing) int {
	type segment struct {
		edge      int
		top, foot Point
	}
	var segments []segment
	for edge, r := range d.Routes {
		line := flatten(r)
		for i, foot := range line[1:] {
			top := line[i]
			if top.Y > foot.Y {
				top, foot = foot, top
			}
			segments = append(segments, segment{edge, top, foot})
		}
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.top.Y, b.top.Y) })
	count := 0
	for i, a := range segments {
		for _, b := range segments[i+1:] {
			if b.top.Y > a.foot.Y {
				break
			}
			if a.edge != b.edge && segmentsCross(a.top, a.foot, b.top, b.foot) {
				count++
			}
		}
	}
	return count
}

const epsilon = 1e-6

func grown(r Rect, by float64) Rect {
	return Rect{Point{r.Min.X - by, r.Min.Y - by}, Point{r.Max.X + by, r.Max.Y + by}}
}

func inside(p Point, r Rect) bool {
	return r.Min.X < p.X && p.X < r.Max.X && r.Min.Y < p.Y && p.Y < r.Max.Y
}

func onBorder(p Point, r Rect) bool {
	return inside(p, grown(r, epsilon)) && !inside(p, grown(r, -epsilon))
}

func overlap(a, b Rect) bool {
	return min(a.Max.X, b.Max.X)-max(a.Min.X, b.Min.X) > epsilon && min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y) > epsilon
}

// enters reports whether the segment from a to b passes through r.
func enters(a, b Point, r Rect) bool {
	r = grown(r, -1e-3)
	if r.Min.X >= r.Max.X || r.Min.Y >= r.Max.Y ||
		max(a.X, b.X) < r.Min.X || min(a.X, b.X) > r.Max.X || max(a.Y, b.Y) < r.Min.Y || min(a.Y, b.Y) > r.Max.Y {
		return false
	}
	return inside(a, r) || inside(b, r) ||
		segmentsCross(a, b, r.Min, r.Max) || segmentsCross(a, b, Point{r.Min.X, r.Max.Y}, Point{r.Max.X, r.Min.Y})
}

// checkDrawing returns the first promise of Arrange that d breaks.
func checkDrawing(g Graph, d *Drawing) error {
	if len(d.Boxes) != len(g.Boxes) || len(d.Routes) != len(g.Edges) {
		return fmt.Errorf("%d boxes and %d routes, want %d and %d", len(d.Boxes), len(d.Routes), len(g.Boxes), len(g.Edges))
	}
	rects, sizes := slices.Clone(d.Boxes), slices.Clone(g.Boxes)
	for i, r := range d.Routes {
		rects, sizes = append(rects, r.Label), append(sizes, g.Edges[i].Label)
	}
	page := grown(d.Size.at(0, 0), epsilon)
	for i, r := range rects {
		if sizePoint(r.Size()).distance(sizePoint(sizes[i])) > epsilon {
			return fmt.Errorf("box or label %d has size %v, want %v", i, r.Size(), sizes[i])
		}
		if !inside(r.Min, page) || !inside(r.Max, page) {
			return fmt.Errorf("box or label %d at %v is off the page %v", i, r, d.Size)
		}
		for j, other := range rects[:i] {
			if overlap(r, other) {
				return fmt.Errorf("boxes or labels %d at %v and %d at %v overlap", j, other, i, r)
			}
		}
	}
	for i, r := range d.Routes {
		if len(r.Curve) < 4 || len(r.Curve)%3 != 1 {
			return fmt.Errorf("edge %d has a curve of %d points", i, len(r.Curve))
		}
		if e := g.Edges[i]; !onBorder(r.Curve[0], d.Boxes[e.From]) || !onBorder(r.Tip, d.Boxes[e.To]) {
			return fmt.Errorf("edge %d runs from %v to %v, not from %v to %v", i, r.Curve[0], r.Tip, d.Boxes[e.From], d.Boxes[e.To])
		}
		line := flatten(r)
		for j, p := range line[1:] {
			if !inside(p, page) {
				return fmt.Errorf("edge %d leaves the page at %v", i, p)
			}
			for k, box := range d.Boxes {
				if enters(line[j], p, box) {
					return fmt.Errorf("edge %d passes through box %d at %v", i, k, p)
				}
			}
		}
	}
	return nil
}

func sizePoint(s Size) Point { return Point{s.Width, s.Height} }
