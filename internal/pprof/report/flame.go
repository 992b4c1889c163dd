package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/pprof/picture"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// Stacks is the call tree of a view: each distinct stack with what it weighs.
type Stacks struct {
	View *query.View

	tree   *callTree
	titles []string // by node
	// These are indexed by branch plus one; the root of all branches comes first.
	costs    []Cost
	widths   []int64 // the sizes of the flat sums in a branch, added up
	children [][]int32
}

// NewStacks builds the call tree of v.
func NewStacks(v *query.View) *Stacks {
	nodes := NewNodes(v, 0)
	tree := newCallTree(v, nodes)
	size := 1 + tree.Len()
	s := &Stacks{v, tree, nodes.titles(), make([]Cost, size), make([]int64, size), make([][]int32, size)}
	for i, leaf := range tree.leaves {
		s.costs[leaf+1].Flat.Add(v.Weight(i))
	}
	for id := int32(size - 1); id >= 0; id-- {
		s.costs[id].Cum.Add(s.costs[id].Flat)
		s.widths[id] += abs(s.costs[id].Flat.Sum)
		if id > 0 && s.widths[id] > 0 {
			parent := tree.branches[id-1].parent + 1
			s.costs[parent].Cum.Add(s.costs[id].Cum)
			s.widths[parent] += s.widths[id]
			s.children[parent] = append(s.children[parent], id)
		}
	}
	return s
}

func (s *Stacks) node(id int32) NodeID { return s.tree.branches[id-1].frame.Node() }

// walk visits the branches depth first, siblings by name, and enters those for
// which visit says so. It keeps its own stack, as a profile's may be very deep.
func (s *Stacks) walk(visit func(id int32, depth int) bool) {
	type step struct {
		id    int32
		depth int
	}
	for pending := []step{{}}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !visit(next.id, next.depth) {
			continue
		}
		first := len(pending)
		for _, child := range s.children[next.id] {
			pending = append(pending, step{child, next.depth + 1})
		}
		slices.SortFunc(pending[first:], func(a, b step) int {
			return cmp.Or(cmp.Compare(s.titles[s.node(b.id)], s.titles[s.node(a.id)]), cmp.Compare(b.id, a.id))
		})
	}
}

// WriteFolded prints a line for each stack, root first, with its value in the
// profile's own unit. This is the input of most flame graph tools.
func (s *Stacks) WriteFolded(w io.Writer) error {
	// The format has no way to quote its separator, which Go's generic names can hold.
	names := make([]string, len(s.titles))
	for i, title := range s.titles {
		names[i] = strings.ReplaceAll(oneLine(title), ";", ",")
	}
	out := bufio.NewWriterSize(w, 64<<10)
	var path []string
	s.walk(func(id int32, depth int) bool {
		if depth == 0 {
			path = []string{"<no stack>"}
		} else {
			path = append(path[:depth-1], names[s.node(id)])
		}
		if value := s.View.Divide(s.costs[id].Flat.Value()); value != 0 {
			fmt.Fprintln(out, strings.Join(path, ";"), value)
		}
		return true
	})
	return out.Flush()
}

// Flame says how to draw the tree as a flame graph.
func (s *Stacks) Flame() *picture.Flame {
	// A browser still zooms smoothly through this many frames. The widest stay.
	const mostFrames = 20000
	var tooNarrow int64
	if widths := slices.Sorted(slices.Values(s.widths)); len(widths) > mostFrames {
		tooNarrow = widths[len(widths)-mostFrames]
	}
	v := s.View
	flame := &picture.Flame{
		Title: cmp.Or(binaryName(v), v.Type().Name), Legend: append(Describe(v), describeFilters(v)...),
	}
	whole := float64(max(1, s.widths[0]))
	isComparison := s.widths[0] != s.costs[0].Cum.Sum
	lefts := []int64{0} // by depth: where the next frame begins
	omitted := 0
	s.walk(func(id int32, depth int) bool {
		left, width, cum := lefts[depth], s.widths[id], s.costs[id].Cum
		lefts[depth] += width
		lefts = append(lefts[:depth+1], left)
		frame := picture.Frame{
			Name: "all", Tooltip: "all", Depth: depth, Left: float64(left) / whole, Width: float64(width) / whole,
		}
		if depth > 0 {
			if width <= tooNarrow {
				omitted++
				return false
			}
			node := s.tree.nodes.Node(s.node(id))
			frame.Tooltip, frame.Group = node.String(), funcname.Package(node.Name, node.File)
			frame.Name = shortTitle(node)
		}
		frame.Tooltip += fmt.Sprintf(" (%s, %s)", v.Format(cum.Value()), unit.Percent(cum.Value(), v.Total))
		if isComparison {
			frame.Change = float64(cum.Sum) / float64(width)
		}
		flame.Frames = append(flame.Frames, frame)
		return true
	})
	if omitted > 0 {
		flame.Legend = append(flame.Legend, fmt.Sprintf("Left out: %d branches of %s or less", omitted, v.Format(tooNarrow)))
	}
	return flame
}

func shortTitle(n Node) string {
	n.Name = funcname.Short(n.Name)
	n.File = n.File[strings.LastIndexAny(n.File, `/\`)+1:]
	return n.String()
}
