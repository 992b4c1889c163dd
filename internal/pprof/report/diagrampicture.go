package report

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/pprof/picture"
	"example.com/hotpath/internal/sys/unit"
)

// Picture says how to draw the diagram: type grows with flat cost, and colour
// and line width with cum.
func (d Diagram) Picture() *picture.Graph {
	legend := append(Describe(d.View), d.coverage()...)
	legend = append(legend, "", "Larger type: more flat cost. Redder: more cum. Dotted: through hidden nodes.")
	p := painter{Diagram: d, Graph: &picture.Graph{Title: binaryName(d.View), Legend: legend}}
	for _, v := range d.Vertices {
		p.largestFlat = max(p.largestFlat, abs(v.Flat.Value()))
	}

	boxes, tagged := map[*Vertex]int{}, map[*Vertex]bool{}
	var edges []*Edge
	for i, v := range d.Vertices {
		boxes[v] = len(p.Nodes)
		p.addBox(v, fmt.Sprint("N", i+1))
		p.addTags(v, boxes[v])
		tagged[v] = len(p.Nodes) > boxes[v]+1
		edges = append(edges, v.Out...)
	}
	slices.SortFunc(edges, compareEdges)
	for _, e := range edges {
		if callee, shown := boxes[e.Callee]; shown {
			p.addArrow(e, boxes[e.Caller], callee, tagged[e.Caller])
		}
	}
	return p.Graph
}

type painter struct {
	Diagram
	*picture.Graph
	largestFlat int64
}

func (p *painter) heat(value int64) float64 { return float64(value) / float64(abs(p.View.Total)) }

func (p *painter) addBox(v *Vertex, id string) {
	flat, cum := v.Flat.Value(), v.Cum.Value()
	withShare := func(value int64) string {
		return fmt.Sprintf("%s (%s)", p.View.Format(value), unit.Percent(value, p.View.Total))
	}
	lines := boxTitle(v.Node)
	const smallestType, typeRange = 8, 16
	size := smallestType
	if flat == 0 {
		lines = append(lines, "0"+mark(cum != 0, " of "+withShare(cum)))
	} else {
		size += int(math.Ceil(typeRange * math.Sqrt(float64(abs(flat))/float64(p.largestFlat))))
		lines = append(lines, withShare(flat))
		if cum != flat {
			lines = append(lines, "of "+withShare(cum))
		}
	}
	p.Nodes = append(p.Nodes, picture.Node{
		ID: id, Lines: lines, FontSize: size, Heat: p.heat(cum),
		Tooltip: fmt.Sprintf("%s (%s)", v.Title, p.View.Format(cum)),
	})
}

// boxTitle breaks a short form of the node's name into narrow lines.
func boxTitle(n Node) []string {
	var lines []string
	if n.Address != 0 {
		lines = append(lines, fmt.Sprintf("%016x", n.Address))
	}
	if n.Name != "" {
		name := strings.ReplaceAll(funcname.Unqualified(n.Name), "[...]", "[…]")
		lines = append(lines, strings.Split(strings.ReplaceAll(name, "::", "."), ".")...)
	}
	if n.File != "" {
		n.File = filepath.Base(n.File)
	}
	if place := n.place(); place != "" {
		lines = append(lines, place)
	}
	return lines
}

// addTags hangs the tags from a vertex's box. Where the diagram goes on below
// the vertex they show its flat cost, and at a leaf all that it stands for.
func (p *painter) addTags(v *Vertex, box int) {
	tags, byFlat := p.tags[v], len(v.Out) > 0
	cost := func(t *tag) int64 {
		if byFlat {
			return t.Flat.Value()
		}
		return t.Cum.Value()
	}
	addSizes := func(under string, parent int) {
		for i, t := range sizeRanges(tags.sizes[under], p.View.LabelUnits[sizeKey], byFlat) {
			if cost(t) != 0 {
				p.addTag(t, fmt.Sprintf("N%s_%d", p.Nodes[parent].ID, i), parent, cost(t), cost(t) != t.Flat.Value())
			}
		}
	}
	texts := sortTags(slices.Collect(maps.Values(tags.texts)), byFlat)
	for i, t := range texts[:min(len(texts), maxTags)] {
		if cost(t) != 0 {
			p.addTag(t, fmt.Sprintf("%s_%d", p.Nodes[box].ID, i), box, cost(t), false)
			addSizes(t.name, len(p.Nodes)-1)
		}
	}
	addSizes("", box)
}

func (p *painter) addTag(t *tag, id string, parent int, cost int64, dotted bool) {
	text := p.View.Format(cost)
	p.Edges = append(p.Edges, picture.Edge{
		From: parent, To: len(p.Nodes), Lines: []string{text}, Tooltip: text, Weight: 100, Plain: true, Dotted: dotted,
	})
	p.Nodes = append(p.Nodes, picture.Node{
		ID: id, Lines: strings.Split(t.name, "\n"), Tooltip: text, FontSize: 8, Tag: true,
	})
}

func (p *painter) addArrow(e *Edge, from, to int, passesTags bool) {
	value, total := e.Weight.Value(), p.View.Total
	arrow := picture.Edge{From: from, To: to, Lines: []string{p.View.Format(value)}, Dotted: e.Indirect, Plain: total == 0}
	link := "->"
	if e.Indirect {
		link = "..."
	}
	arrow.Tooltip = fmt.Sprintf("%s %s %s (%s)", e.Caller.Title, link, e.Callee.Title, arrow.Lines[0])
	if e.Inlined {
		arrow.Lines = append(arrow.Lines, "(inline)")
	}
	if total != 0 {
		steps := func(most int64) int { return 1 + int(min(abs(value*most/total), most)) }
		arrow.Weight, arrow.Width, arrow.Heat = steps(100), steps(5), p.heat(value)
	}
	if passesTags {
		arrow.MinLength = 2
	}
	p.Edges = append(p.Edges, arrow)
}
