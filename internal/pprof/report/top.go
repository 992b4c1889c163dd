package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// Top is the table of the costliest nodes. Its vertices have no edges.
type Top struct {
	*Graph
	inlining map[NodeID]Inlining
}

// NewTop ranks the nodes of v.
func NewTop(v *query.View, memo *Memo) Top {
	nodes := NewNodes(v, 0)
	g := newTable(v, nodes, memo.costs(nodes))
	g.chooseUnit(true)
	return Top{g, findInlining(g, nodes)}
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
		if inlining := t.inlining[v.id]; inlining != NotInlined {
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
		g.View.Format(flat), unit.Percent(flat, total), unit.Percent(sum, total),
		g.View.Format(cum), unit.Percent(cum, total))
}
