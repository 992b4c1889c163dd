package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/query"
	"example.com/hotpath/internal/unit"
)

// Top is the table of the costliest nodes.
type Top struct {
	*Graph
}

// NewTop ranks the nodes of v.
func NewTop(v *query.View) Top {
	nodes := NewNodes(v, 0)
	g := newTable(v, nodes)

	// The table needs edges only to mark inlined nodes, so only for those that
	// are inlined anywhere at all.
	everInlined := make([]bool, nodes.Len())
	for _, frame := range nodes.frames {
		everInlined[frame.Node()] = everInlined[frame.Node()] || frame.Inlined()
	}
	g.connect(func(v *Vertex) role {
		if everInlined[v.id] {
			return wantCallers
		}
		return 0
	})
	g.dropLightEdges()
	g.chooseUnit(true)
	return Top{g}
}

// Inlining says whether a node's callers inlined it.
type Inlining string

// The kinds of Inlining.
const (
	NotInlined    Inlining = ""
	Inlined       Inlining = "inline"
	PartlyInlined Inlining = "partial-inline"
)

// Inlining looks at the calls to v that the report shows.
func (v *Vertex) Inlining() Inlining {
	if !slices.ContainsFunc(v.In, func(e *Edge) bool { return e.Inlined }) {
		return NotInlined
	}
	if slices.ContainsFunc(v.In, func(e *Edge) bool { return !e.Inlined }) {
		return PartlyInlined
	}
	return Inlined
}

// Write prints the table as pprof's -top does.
func (t Top) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, strings.Join(t.header(), "\n"))
	fmt.Fprintln(out, "      flat  flat%   sum%        cum   cum%")
	var sum int64
	for _, v := range t.Vertices {
		sum += v.Flat.Value()
		t.writeCosts(out, v, sum)
		out.WriteString("  " + v.Title)
		if inlining := v.Inlining(); inlining != NotInlined {
			fmt.Fprintf(out, " (%s)", inlining)
		}
		out.WriteByte('\n')
	}
	return out.Flush()
}

// writeCosts prints the columns flat, flat%, sum%, cum and cum%.
func (g *Graph) writeCosts(out *bufio.Writer, v *Vertex, sum int64) {
	flat, cum, total := v.Flat.Value(), v.Cum.Value(), g.View.Total
	fmt.Fprintf(out, "%10s %6s %6s %10s %6s",
		g.View.Format(flat), unit.Percent(flat, total), unit.Percent(sum, total), g.View.Format(cum), unit.Percent(cum, total))
}
