package workbench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/layout"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile/query"
)

// A Graph is a call graph, laid out for monospaced text. Lengths are in pixels.
type Graph struct {
	Measure Measure `json:"measure"`
	Width   float64 `json:"width"`
	Height  float64 `json:"height"`
	Boxes   []Box   `json:"boxes"`
	Arrows  []Arrow `json:"arrows"`
	Count   int     `json:"count"` // of all nodes that have a cost
	Matched *Amount `json:"matched,omitempty"`
}

// A Box has room for its title, and below that for two lines of costs.
type Box struct {
	Row
	Lead     string     `json:"lead,omitempty"` // the package, in small type
	Title    []string   `json:"title"`
	FontSize float64    `json:"fontSize"` // of the title
	Rect     [4]float64 `json:"rect"`     // left, top, width and height
}

// An Arrow is the calls from one box to another.
type Arrow struct {
	From     int          `json:"from"`
	To       int          `json:"to"`
	Cost     Amount       `json:"cost"`
	Inlined  bool         `json:"inlined,omitempty"`
	Indirect bool         `json:"indirect,omitempty"`
	Curve    [][2]float64 `json:"curve"` // as in layout.Route
	Tip      [2]float64   `json:"tip"`
	Label    [2]float64   `json:"label"` // its centre
}

// The page sets text with these measures.
const (
	letterWidth, lineHeight = 0.61, 1.25 // in font sizes
	costFontSize            = 11
	costLetters             = 22
	arrowLetters            = 9
)

// Graph picks the nodes and calls that pprof's graph would. In a comparison it
// goes by the two costs together, so that what has not changed gives the context.
func (w *Workbench) Graph(q Query) (*Graph, error) {
	s, err := w.evaluate(q, "")
	if err != nil {
		return nil, err
	}
	answer := &Graph{Measure: s.measure(), Boxes: []Box{}, Arrows: []Arrow{}}
	costs := make([]report.Cost, s.nodes.Len())
	for id, sum := range s.sums() {
		costs[id].Flat.Sum, costs[id].Cum.Sum = sum.Flat.Size, sum.Cum.Size
		if sum.Cum.Size != 0 {
			answer.Count++
		}
	}
	calls := map[[2]report.NodeID]calltree.Cost{}
	outline := report.NewOutline(s.nodes.Nodes, graphOptions(q.Options), costs, func(present []bool) (list []report.Call) {
		clear(calls)
		for _, c := range s.Calls(present) {
			calls[[2]report.NodeID{c.Caller, c.Callee}] = c.Cost
			list = append(list, report.Call{
				Caller: c.Caller, Callee: c.Callee, Weight: c.Size, Inlined: c.Inlined, Indirect: c.Indirect,
			})
		}
		return list
	})

	var ids []report.NodeID
	var arrows []calltree.Call
	for _, v := range outline.Vertices {
		ids = append(ids, v.ID())
		for _, e := range v.Out {
			arrows = append(arrows, calltree.Call{
				Caller: v.ID(), Callee: e.Callee.ID(), Cost: calls[[2]report.NodeID{v.ID(), e.Callee.ID()}],
				Inlined: e.Inlined, Indirect: e.Indirect,
			})
		}
	}
	if mostArrows := 800; len(arrows) > mostArrows {
		answer.Measure.Warnings = append(answer.Measure.Warnings,
			fmt.Sprintf("only the costliest %d of %d arrows are drawn", mostArrows, len(arrows)))
		slices.SortStableFunc(arrows, costlierCall)
		arrows = arrows[:mostArrows]
	}
	matches := s.matches()
	if matches != nil && !slices.ContainsFunc(ids, func(id report.NodeID) bool { return matches[id] }) {
		ids, arrows = s.addMatches(ids, arrows, matches)
	}

	var geometry layout.Graph
	var largestFlat int64 = 1
	for _, id := range ids {
		largestFlat = max(largestFlat, costs[id].Flat.Sum)
	}
	for _, id := range ids {
		const smallestType, typeRange = 13, 11
		box := Box{
			Row:      s.row(id),
			FontSize: smallestType + math.Round(typeRange*math.Sqrt(float64(costs[id].Flat.Sum)/float64(largestFlat))),
		}
		box.Lead, box.Title = boxTitle(box.Name)
		box.Name.Match = matches != nil && matches[id]
		answer.Boxes, geometry.Boxes = append(answer.Boxes, box), append(geometry.Boxes, box.size())
	}
	for _, c := range arrows {
		from, to := slices.Index(ids, c.Caller), slices.Index(ids, c.Callee)
		answer.Arrows = append(answer.Arrows, Arrow{
			From: from, To: to, Cost: s.amount(c.Cost), Inlined: c.Inlined, Indirect: c.Indirect,
		})
		geometry.Edges = append(geometry.Edges, layout.Edge{
			From: from, To: to, Weight: 1 + int(100*float64(c.Size)/float64(s.Stacks.Total().Size)),
			Label: layout.Size{Width: arrowLetters * letterWidth * costFontSize, Height: lineHeight * costFontSize},
		})
	}
	answer.Matched = s.matched(matches)
	return answer, answer.arrange(geometry)
}

func costlierCall(a, b calltree.Call) int { return cmp.Compare(b.Size, a.Size) }

// addMatches gives a graph that would mark nothing the costliest matches, each with its costliest callers.
func (s evaluation) addMatches(ids []report.NodeID, arrows []calltree.Call, matches []bool) ([]report.NodeID, []calltree.Call) {
	const mostBoxes, mostCallers = 5, 3
	sums := s.sums()
	var found []report.NodeID
	for id, sum := range sums {
		if matches[id] && sum.Cum.Size != 0 {
			found = append(found, report.NodeID(id))
		}
	}
	slices.SortStableFunc(found, func(a, b report.NodeID) int { return cmp.Compare(sums[b].Cum.Size, sums[a].Cum.Size) })
	ids = append(ids, found[:min(len(found), mostBoxes)]...)

	present, callers := make([]bool, len(sums)), map[report.NodeID]int{}
	for _, id := range ids {
		present[id] = true
	}
	for _, c := range slices.SortedStableFunc(slices.Values(s.Calls(present)), costlierCall) {
		callers[c.Callee]++
		if matches[c.Callee] && callers[c.Callee] <= mostCallers {
			arrows = append(arrows, c)
		}
	}
	return ids, arrows
}

// graphOptions keeps the graph to a size that can be laid out while the user waits.
func graphOptions(o query.Options) query.Options {
	const usualBoxes, mostBoxes = 40, 300
	if !o.Trim {
		o.NodeCount, o.NodeFraction, o.EdgeFraction = 0, 0, 0
	}
	if o.NodeCount < 0 {
		o.NodeCount = usualBoxes
	}
	o.NodeCount = min(cmp.Or(o.NodeCount, mostBoxes), mostBoxes)
	return o
}

// boxTitle puts a function's package on a line of its own, and its place in a file on another.
func boxTitle(name Name) (lead string, title []string) {
	const longest = 40
	text := name.Short
	hasPackage := !groupsFunctions(name.By) && name.Package != "" && strings.HasPrefix(name.ID, name.Package+".")
	if pkg, rest, found := strings.Cut(text, "."); found && hasPackage {
		lead, text = abridge(pkg, costLetters), rest
	}
	if i := strings.LastIndexByte(text, ' '); i >= 0 && name.Line != 0 {
		return lead, []string{abridge(text[:i], longest), abridge(text[i+1:], longest)}
	}
	return lead, []string{abridge(text, longest)}
}

func (b Box) size() layout.Size {
	const padding = 8
	width, smallLines := costLetters*letterWidth*costFontSize, 2.0
	for _, line := range b.Title {
		width = max(width, float64(utf8.RuneCountInString(line))*letterWidth*b.FontSize)
	}
	if b.Lead != "" {
		smallLines++
	}
	return layout.Size{
		Width: width + 2*padding, Height: lineHeight*(float64(len(b.Title))*b.FontSize+smallLines*costFontSize) + 2*padding,
	}
}

func (g *Graph) arrange(geometry layout.Graph) error {
	drawing, err := layout.Arrange(geometry)
	if err != nil {
		return err
	}
	round := func(x float64) float64 { return math.Round(x*10) / 10 }
	point := func(p layout.Point) [2]float64 { return [2]float64{round(p.X), round(p.Y)} }
	g.Width, g.Height = round(drawing.Size.Width), round(drawing.Size.Height)
	for i, rect := range drawing.Boxes {
		g.Boxes[i].Rect = [4]float64{
			round(rect.Min.X), round(rect.Min.Y), round(rect.Size().Width), round(rect.Size().Height),
		}
	}
	for i, route := range drawing.Routes {
		arrow := &g.Arrows[i]
		arrow.Tip, arrow.Label = point(route.Tip), point(route.Label.Center())
		for _, p := range route.Curve {
			arrow.Curve = append(arrow.Curve, point(p))
		}
	}
	return nil
}
