package workbench

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
)

// Top is a table that the page can sort by any of its costs: it holds the first
// Complete rows of each such order.
type Top struct {
	Measure  Measure `json:"measure"`
	Rows     []Row   `json:"rows"` // by flat cost
	Complete int     `json:"complete"`
	Count    int     `json:"count"` // of all rows that have a cost and match the search
	Matched  *Amount `json:"matched,omitempty"`
}

// A Row is a name with its costs.
type Row struct {
	Name     Name            `json:"name"`
	Flat     Amount          `json:"flat"`
	Cum      Amount          `json:"cum"`
	Inlining report.Inlining `json:"inlining,omitempty"`
}

// Top ranks the nodes that match the search.
func (w *Workbench) Top(q Query, rows int) (*Top, error) {
	s, err := w.evaluate(q, "")
	if err != nil {
		return nil, err
	}
	sums, matches, wanted := s.sums(), s.matches(), make([]bool, s.nodes.Len())
	var ids []report.NodeID
	for id, sum := range sums {
		if sum.Cum.Size != 0 && (matches == nil || matches[id]) {
			ids = append(ids, report.NodeID(id))
		}
	}
	parts := []func(calltree.Cost) int64{func(c calltree.Cost) int64 { return c.Value }}
	if s.subject.compares {
		parts = append(parts, func(c calltree.Cost) int64 { return c.Before }, func(c calltree.Cost) int64 {
			return c.Value - c.Before
		})
	}
	for _, part := range slices.Backward(parts) {
		flat := func(id report.NodeID) int64 { return abs(part(sums[id].Flat)) }
		cum := func(id report.NodeID) int64 { return abs(part(sums[id].Cum)) }
		for _, keys := range [][2]func(report.NodeID) int64{{cum, flat}, {flat, cum}} {
			slices.SortFunc(ids, func(a, b report.NodeID) int {
				return cmp.Or(cmp.Compare(keys[0](b), keys[0](a)), cmp.Compare(keys[1](b), keys[1](a)), cmp.Compare(a, b))
			})
			for _, id := range ids[:min(rows, len(ids))] {
				wanted[id] = true
			}
		}
	}

	top := &Top{
		Measure: s.measure(), Rows: []Row{}, Complete: min(rows, len(ids)), Count: len(ids), Matched: s.matched(matches),
	}
	for _, id := range ids {
		if wanted[id] {
			top.Rows = append(top.Rows, s.row(id))
		}
	}
	return top, nil
}

func (s evaluation) row(id report.NodeID) Row {
	sum := s.sums()[id]
	row := Row{Name: s.names.name(id), Flat: s.amount(sum.Flat), Cum: s.amount(sum.Cum)}
	switch {
	case !sum.Inlined || groupsFunctions(s.names.granularity): // only a function is inlined
	case sum.Called:
		row.Inlining = report.PartlyInlined
	default:
		row.Inlining = report.Inlined
	}
	return row
}

func abs(v int64) int64 { return max(v, -v) }
