package workbench

import (
	"slices"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// nodes are those of pprof's reports, except that those which read the same are
// one. pprof tells nameless ones apart by their binary and by the line on which their
// function starts, which by file gives a row for each function.
type nodes struct {
	*report.Nodes
	merged map[profile.LocationID][]report.Frame // the locations whose frames differ from pprof's
}

func newNodes(v *query.View, granularity query.Granularity) nodes {
	view := *v
	view.Options.Granularity = granularity
	n := nodes{report.NewNodes(&view, 0), map[profile.LocationID][]report.Frame{}}

	hasColumns := granularity == query.Addresses || v.Options.ShowColumns
	first, same := map[string]report.NodeID{}, make([]report.NodeID, n.Len())
	for id := range report.NodeID(n.Len()) {
		same[id] = id
		if node := n.Node(id); node.Name == "" || hasColumns && node.Line == 0 { // a column shows only with its line
			title := node.String()
			if earlier, found := first[title]; found {
				same[id] = earlier
			}
			first[title] = same[id]
		}
	}
	for id := range profile.LocationID(len(v.Locations)) {
		frames := n.Nodes.At(id)
		if slices.ContainsFunc(frames, func(f report.Frame) bool { return same[f.Node()] != f.Node() }) {
			for _, f := range frames {
				n.merged[id] = append(n.merged[id], report.NewFrame(same[f.Node()], f.Inlined()))
			}
		}
	}
	return n
}

// At returns the frames of a location, innermost first.
func (n nodes) At(id profile.LocationID) []report.Frame {
	if frames, found := n.merged[id]; found {
		return frames
	}
	return n.Nodes.At(id)
}

// groupsFunctions reports whether a node of that granularity may stand for several functions.
func groupsFunctions(g query.Granularity) bool { return g == query.Files || g == query.Packages }
