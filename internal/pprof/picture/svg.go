package picture

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"math"

	"example.com/hotpath/internal/pprof/layout"
)

//go:embed panzoom.js
var panZoomScript string

const (
	pageMargin   = 12
	boxPaddingX  = 8
	boxPaddingY  = 5
	minBoxWidth  = 44
	minBoxHeight = 28
	tagDepth     = 4 // of the third dimension of a tag's box
	edgeFontSize = 13
)

// WriteSVG draws g with our own layout, as a standalone file that pans and
// zooms in a browser.
func (g *Graph) WriteSVG(w io.Writer) error {
	p, err := g.prepared(roomInPicture())
	if err != nil {
		return err
	}
	drawing, err := layout.Arrange(p.measured())
	if err != nil {
		return err
	}
	var legend layout.Size
	top := float64(pageMargin)
	if len(p.Legend) > 0 {
		legend = boxSize(p.Legend, legendFontSize)
		top += legend.Height + 2*pageMargin
	}

	b := new(bytes.Buffer)
	startSVG(b, p.name(), max(legend.Width, drawing.Size.Width)+2*pageMargin, top+drawing.Size.Height+pageMargin)
	if len(p.Legend) > 0 {
		fmt.Fprintf(b, `<g class="legend"><rect x="%d" y="%[1]d" width="%s" height="%s" fill="%s" stroke="#999"/>`,
			pageMargin, number(legend.Width), number(legend.Height), plainFill)
		writeLines(b, p.Legend, pageMargin+boxPaddingX, pageMargin+boxPaddingY, legendFontSize)
		b.WriteString("</g>\n")
	}
	fmt.Fprintf(b, `<g transform="translate(%d %s)" text-anchor="middle">`+"\n", pageMargin, number(top))
	for i, route := range drawing.Routes {
		writeSVGEdge(b, &p.Edges[i], route)
	}
	for i, box := range drawing.Boxes {
		writeSVGNode(b, &p.Nodes[i], box)
	}
	b.WriteString("</g>\n" + svgEnding(panZoomScript))
	_, err = b.WriteTo(w)
	return err
}

// measured returns the bare geometry of g.
func (g *Graph) measured() layout.Graph {
	m := layout.Graph{Boxes: make([]layout.Size, len(g.Nodes)), Edges: make([]layout.Edge, len(g.Edges))}
	for i, n := range g.Nodes {
		m.Boxes[i] = boxSize(n.Lines, n.FontSize)
	}
	for i, e := range g.Edges {
		m.Edges[i] = layout.Edge{
			From: e.From, To: e.To, Weight: e.Weight, MinLength: e.MinLength, Label: textSize(e.Lines, edgeFontSize),
		}
	}
	return m
}

func textSize(lines []string, fontSize int) layout.Size {
	widest := 0
	for _, line := range lines {
		widest = max(widest, columns(line))
	}
	em := float64(fontSize)
	return layout.Size{Width: float64(widest) * letterWidth * em, Height: float64(len(lines)) * lineHeight * em}
}

func boxSize(lines []string, fontSize int) layout.Size {
	text := textSize(lines, fontSize)
	return layout.Size{
		Width: max(text.Width+2*boxPaddingX, minBoxWidth), Height: max(text.Height+2*boxPaddingY, minBoxHeight),
	}
}

func writeSVGNode(b *bytes.Buffer, n *Node, box layout.Rect) {
	fmt.Fprintf(b, `<g id="%s" class="node">`, n.elementID())
	writeTitle(b, n.Tooltip)
	size, center := box.Size(), box.Center()
	if n.Tag {
		// The outline, and then the three edges that meet at the nearest corner.
		fmt.Fprintf(b, `<path d="M%s %sl%[3]d -%[3]dh%[4]sv%[5]sl-%[3]d %[3]dh-%[4]sz m0 0h%[4]sv%[5]sm0 -%[5]sl%[3]d -%[3]d" fill="%[6]s" stroke="#555"/>`,
			number(box.Min.X), number(box.Min.Y+tagDepth), tagDepth, number(size.Width-tagDepth),
			number(size.Height-tagDepth), plainFill)
		center.X, center.Y = center.X-tagDepth/2, center.Y+tagDepth/2
	} else {
		fmt.Fprintf(b, `<rect x="%s" y="%s" width="%s" height="%s" fill="%s" stroke="%s"/>`,
			number(box.Min.X), number(box.Min.Y), number(size.Width), number(size.Height), fillColor(n.Heat), inkColor(n.Heat))
	}
	writeLines(b, n.Lines, center.X, center.Y-textSize(n.Lines, n.FontSize).Height/2, n.FontSize)
	b.WriteString("</g>\n")
}

func writeSVGEdge(b *bytes.Buffer, e *Edge, route layout.Route) {
	color, width := inkColor(e.Heat), max(e.Width, 1)
	if e.Plain {
		color = "#555"
	}
	b.WriteString(`<g class="edge">`)
	writeTitle(b, e.Tooltip)
	fmt.Fprintf(b, `<path d="M%sC`, coordinates(route.Curve[0]))
	for _, p := range route.Curve[1:] {
		b.WriteString(" " + coordinates(p))
	}
	fmt.Fprintf(b, `" fill="none" stroke="%s" stroke-width="%d"`, color, width)
	if e.Dotted {
		fmt.Fprintf(b, ` stroke-dasharray="%d %d"`, width+1, width+2)
	}

	base, tip := route.Curve[len(route.Curve)-1], route.Tip
	dx, dy := tip.X-base.X, tip.Y-base.Y
	flare := (3 + 0.7*float64(width)) / math.Hypot(dx, dy)
	fmt.Fprintf(b, `/><polygon points="%s %s %s" fill="%s"/>`, coordinates(tip),
		coordinates(layout.Point{X: base.X - dy*flare, Y: base.Y + dx*flare}),
		coordinates(layout.Point{X: base.X + dy*flare, Y: base.Y - dx*flare}), color)

	writeLines(b, e.Lines, route.Label.Center().X, route.Label.Min.Y, edgeFontSize)
	b.WriteString("</g>\n")
}

func coordinates(p layout.Point) string { return number(p.X) + "," + number(p.Y) }
