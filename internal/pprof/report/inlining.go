package report

// Inlining says whether a node's callers inlined it.
type Inlining string

// The kinds of Inlining.
const (
	NotInlined    Inlining = ""
	Inlined       Inlining = "inline"
	PartlyInlined Inlining = "partial-inline"
)

// A callStyles is a set of the ways in which a node is called.
type callStyles uint8

const (
	plainCall callStyles = 1 << iota
	inlinedCall
)

func styleOf(inlined bool) callStyles {
	if inlined {
		return inlinedCall
	}
	return plainCall
}

// findInlining judges each vertex, as pprof does, by the calls to it that pass
// edgefraction. Summing all calls would take longer than the rest of the table.
// But most nodes are never inlined, and need none. Most others always are, and
// are settled by the first call that grows heavy enough.
func findInlining(g *Graph, nodes *Nodes) map[NodeID]Inlining {
	possible := make([]callStyles, nodes.Len())
	for _, frame := range nodes.frames {
		possible[frame.Node()] |= styleOf(frame.Inlined())
	}
	roles, open := g.roles(), 0
	for _, v := range g.Vertices {
		if possible[v.id]&inlinedCall != 0 {
			roles[v.id] |= wantCallers
			open++
		}
	}
	if open == 0 {
		return nil
	}

	summer := nodes.newCallSummer(roles)
	for batch := range g.View.Samples.Batches(g.View.SampleType) {
		summer.addBatch(batch)
		if g.View.HasNegatives || len(summer.list) > 4*len(batch.Values) {
			continue // a heavy call could become light again, or looking would cost more than it saves
		}
		for _, c := range summer.list {
			if possible[c.callee] == inlinedCall && roles[c.callee] > present && c.weight.Sum >= g.edgeCutoff {
				roles[c.callee] = present
				open--
			}
		}
		if open == 0 {
			break
		}
	}

	styles := map[NodeID]callStyles{}
	for _, c := range summer.list {
		if abs(c.weight.Sum) >= g.edgeCutoff {
			styles[c.callee] |= styleOf(c.inlined)
		}
	}
	inlining := map[NodeID]Inlining{}
	for id, style := range styles {
		inlining[id] = [...]Inlining{inlinedCall: Inlined, inlinedCall | plainCall: PartlyInlined}[style]
	}
	return inlining
}
