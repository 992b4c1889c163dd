package report

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// Tree is the table of nodes with the callers and callees of each.
type Tree struct {
	*Graph
	Shown []*Vertex
}

// NewTree ranks the nodes of v. If only is not nil, it shows those that match.
func NewTree(v *query.View, only *regexp.Regexp, memo *Memo) (Tree, error) {
	nodes := NewNodes(v, 0)
	g := newTable(v, nodes, memo.costs(nodes))
	shown := g.Vertices
	if only == nil {
		g.connect(nil)
	} else {
		shown = slices.DeleteFunc(slices.Clone(shown), func(v *Vertex) bool { return !only.MatchString(v.Title) })
		if len(shown) == 0 {
			return Tree{}, fmt.Errorf("no function with samples matches %s; top lists their names", only)
		}
		g.connect(shown)
	}
	g.dropLightEdges()
	g.chooseUnit(true)
	return Tree{g, shown}, nil
}

// Write prints the table as pprof's -tree and -peek do.
func (t Tree) Write(w io.Writer) error {
	rule := strings.Repeat("-", 58) + "+" + strings.Repeat("-", 13) + "\n"
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, strings.Join(t.header(), "\n"))
	out.WriteString(rule + "      flat  flat%   sum%        cum   cum%   calls calls% + context \t \t \n")
	var sum int64
	for _, v := range t.Shown {
		writeCall := func(e *Edge, other *Vertex) {
			fmt.Fprintf(out, "%50s %6s |   %s%s\n",
				t.View.Format(e.Weight.Sum), unit.Percent(e.Weight.Sum, v.Cum.Value()), other.Title, inlineMark(e.Inlined))
		}
		out.WriteString(rule)
		for _, e := range v.In {
			writeCall(e, e.Caller)
		}
		sum += v.Flat.Value()
		t.writeCosts(out, v, sum)
		fmt.Fprintf(out, "%16s| %s\n", "", v.Title)
		for _, e := range v.Out {
			writeCall(e, e.Callee)
		}
	}
	if len(t.Shown) > 0 {
		out.WriteString(rule)
	}
	return out.Flush()
}

func inlineMark(inlined bool) string { return mark(inlined, " (inline)") }
