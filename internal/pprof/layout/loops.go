package layout

// Self loops nest on the right of their box, with their labels in a column
// beyond the outermost.
const (
	loopReach = 30 // of the innermost loop
	loopStep  = 10 // from one loop to the next
)

// A loopSet is the self loops of one box.
type loopSet struct {
	edges  []int
	labels Size // of the whole column
}

func (l loopSet) reach() float64 { return loopReach + loopStep*float64(len(l.edges)-1) }

// loopSets returns the self loops of each box.
func (g Graph) loopSets() []loopSet {
	sets := make([]loopSet, len(g.Boxes))
	for i, e := range g.Edges {
		if e.isLoop() {
			l := &sets[e.From]
			l.edges = append(l.edges, i)
			l.labels = Size{max(l.labels.Width, e.Label.Width), l.labels.Height + e.Label.Height}
		}
	}
	return sets
}

// reserveLoops widens the slots of boxes that have self loops.
func (g *grid) reserveLoops() {
	for box, l := range g.loopSets() {
		if len(l.edges) > 0 {
			s := &g.slots[box]
			s.right += l.reach() + labelGap + l.labels.Width
			s.height = max(s.height, l.labels.Height)
		}
	}
}

func (g *grid) drawLoops(d *Drawing) {
	for box, l := range g.loopSets() {
		side, middle := d.Boxes[box].Max.X, d.Boxes[box].Center().Y
		labelTop := middle - l.labels.Height/2
		for i, edge := range l.edges {
			far := side + loopReach + loopStep*float64(i)
			rise := g.Boxes[box].Height / 2 * float64(i+1) / float64(len(l.edges)+1)
			top, bottom, label := middle-rise, middle+rise, g.Edges[edge].Label
			shoulder := far - loopReach/3
			d.Routes[edge] = Route{
				Curve: []Point{
					{side, top},
					{shoulder, top}, {far, top}, {far, middle},
					{far, bottom}, {shoulder, bottom}, {side + arrowLength, bottom},
				},
				Tip:   Point{side, bottom},
				Label: label.at(side+l.reach()+labelGap, labelTop),
			}
			labelTop += label.Height
		}
	}
}
