// Package picture draws call graphs and flame graphs. It knows nothing of
// profiles: callers describe what to draw in plain text and numbers, and this
// package keeps that text harmless in DOT and in SVG.
package picture

import (
	"cmp"
	"fmt"
	"strings"
)

// A Graph is a set of boxes joined by arrows.
type Graph struct {
	Title  string   // "" is "unnamed"
	Legend []string // lines, plain text
	Nodes  []Node
	Edges  []Edge
}

// A Node is a box of a Graph.
type Node struct {
	ID       string   // "N1", "N1_0", "NN1_0": letters, digits and _ only
	Lines    []string // plain text, never escaped by the caller
	Tooltip  string
	FontSize int
	Heat     float64 // cum / total, -1 to 1; decides the border and fill colours
	Tag      bool    // a small label box that hangs from another node; it has no colours
}

// An Edge is an arrow of a Graph.
type Edge struct {
	From, To                 int      // indexes into Nodes
	Lines                    []string // label lines, such as {"1.2s", "(inline)"}
	Tooltip                  string
	Weight, Width, MinLength int // values up to 1 are the default
	Heat                     float64
	Plain                    bool // no colour: edges to Tag nodes, and graphs with a total of zero
	Dotted                   bool
}

// Font sizes, in points.
const (
	defaultFontSize = 14
	legendFontSize  = 16
)

func (g *Graph) name() string { return cmp.Or(g.Title, "unnamed") }

// elementID is the id of the node's element in SVG: "node1" for N1.
func (n *Node) elementID() string {
	if n.Tag {
		return n.ID
	}
	return "node" + strings.TrimPrefix(n.ID, "N")
}

// prepared checks g and returns a copy whose text is printable and fits in
// room, and whose font sizes are set.
func (g *Graph) prepared(room textRoom) (*Graph, error) {
	p := &Graph{
		Title:  printable(g.Title, legendLineBytes),
		Legend: legendLines(g.Legend),
		Nodes:  make([]Node, len(g.Nodes)),
		Edges:  make([]Edge, len(g.Edges)),
	}
	for i, n := range g.Nodes {
		if !isIdentifier(n.ID) {
			return nil, fmt.Errorf("graph node %d: ID %q is not a letter followed by letters, digits and _", i, n.ID)
		}
		if n.FontSize <= 0 {
			n.FontSize = defaultFontSize
		}
		n.Lines, n.Tooltip = room.fit(n.Lines), printable(n.Tooltip, room.tooltipBytes)
		p.Nodes[i] = n
	}
	for i, e := range g.Edges {
		if min(e.From, e.To) < 0 || max(e.From, e.To) >= len(g.Nodes) {
			return nil, fmt.Errorf("graph edge %d: joins nodes %d and %d, but there are %d nodes", i, e.From, e.To, len(g.Nodes))
		}
		e.Lines, e.Tooltip = room.fit(e.Lines), printable(e.Tooltip, room.tooltipBytes)
		p.Edges[i] = e
	}
	return p, nil
}

func isIdentifier(s string) bool {
	for i, r := range s {
		letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		if !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return s != ""
}
