package picture

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
)

// WriteDOT writes g in Graphviz's language. Statements and attributes come in
// the order that pprof gives them, because scripts parse that text.
func (g *Graph) WriteDOT(w io.Writer) error {
	p, err := g.prepared(roomInDOT())
	if err != nil {
		return err
	}
	_, err = p.dotSource().WriteTo(w)
	return err
}

// dotSource returns the DOT text of a prepared graph.
func (g *Graph) dotSource() *bytes.Buffer {
	b := new(bytes.Buffer)
	fmt.Fprintf(b, "digraph \"%s\" {\n", escapeDOT(g.name()))
	fmt.Fprintf(b, "node [style=filled fillcolor=\"%s\"]\n", plainFill)
	g.writeDOTLegend(b)

	// The edge to a tag follows that tag at once.
	tagEdges := make(map[int][]*Edge)
	var otherEdges []*Edge
	for i := range g.Edges {
		if e := &g.Edges[i]; g.Nodes[e.To].Tag {
			tagEdges[e.To] = append(tagEdges[e.To], e)
		} else {
			otherEdges = append(otherEdges, e)
		}
	}
	for i := range g.Nodes {
		writeDOTNode(b, &g.Nodes[i])
		for _, e := range tagEdges[i] {
			g.writeDOTEdge(b, e)
		}
	}
	for _, e := range otherEdges {
		g.writeDOTEdge(b, e)
	}
	b.WriteString("}\n")
	return b
}

func (g *Graph) writeDOTLegend(b *bytes.Buffer) {
	if len(g.Legend) == 0 {
		return
	}
	// The legend is a node named after its first line, which must not be
	// taken for one of the graph's own.
	name := g.Legend[0]
	if slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.ID == name }) {
		name += " "
	}
	fmt.Fprintf(b, `subgraph cluster_L { "%s" [shape=box fontsize=%d label="%s\l"`,
		escapeDOT(name), legendFontSize, joinDOT(g.Legend, `\l`))
	if g.Title != "" {
		fmt.Fprintf(b, ` tooltip="%s"`, escapeDOT(g.Title))
	}
	b.WriteString("] }\n")
}

func writeDOTNode(b *bytes.Buffer, n *Node) {
	label, tooltip := joinDOT(n.Lines, `\n`), escapeDOT(n.Tooltip)
	if n.Tag {
		fmt.Fprintf(b, `%s [label = "%s" id="%s" fontsize=%d shape=box3d tooltip="%s"]`+"\n",
			n.ID, label, n.elementID(), n.FontSize, tooltip)
		return
	}
	fmt.Fprintf(b, `%s [label="%s" id="%s" fontsize=%d shape=box tooltip="%s" color="%s" fillcolor="%s"]`+"\n",
		n.ID, label, n.elementID(), n.FontSize, tooltip, inkColor(n.Heat), fillColor(n.Heat))
}

func (g *Graph) writeDOTEdge(b *bytes.Buffer, e *Edge) {
	fmt.Fprintf(b, `%s -> %s [label=" %s"`, g.Nodes[e.From].ID, g.Nodes[e.To].ID, joinDOT(e.Lines, `\n `))
	if e.Weight > 1 {
		fmt.Fprintf(b, " weight=%d", e.Weight)
	}
	if e.Width > 1 {
		fmt.Fprintf(b, " penwidth=%d", e.Width)
	}
	if !e.Plain {
		fmt.Fprintf(b, ` color="%s"`, inkColor(e.Heat))
	}
	fmt.Fprintf(b, ` tooltip="%s" labeltooltip="%[1]s"`, escapeDOT(e.Tooltip))
	if e.Dotted {
		b.WriteString(` style="dotted"`)
	}
	if e.MinLength > 1 {
		fmt.Fprintf(b, " minlen=%d", e.MinLength)
	}
	b.WriteString("]\n")
}

func joinDOT(lines []string, separator string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escapeDOT(line)
	}
	return strings.Join(escaped, separator)
}

// escapeDOT escapes printable text for a quoted DOT string.
func escapeDOT(s string) string {
	if !strings.ContainsAny(s, `"\&`) {
		return s
	}
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '&' && endsEntity(s[i+1:]):
			// Graphviz decodes entities. Any other &, as in a C++ signature, can stay.
			b.WriteString("&amp;")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// endsEntity reports whether s, put after an &, starts like "lt;" or "#60;".
func endsEntity(s string) bool {
	const nameCharacters = "#0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.HasPrefix(strings.TrimLeft(s, nameCharacters), ";")
}
