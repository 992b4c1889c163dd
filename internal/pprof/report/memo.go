package report

import (
	"sync/atomic"

	"example.com/hotpath/internal/profile/query"
)

// A Memo keeps the costs behind the last table of one profile. In a session the
// next table mostly differs only in its order or length, and then needs no pass
// over the samples. The zero value is empty; it is safe for concurrent use.
type Memo struct {
	last atomic.Pointer[memoEntry]
}

type memoEntry struct {
	options query.Options
	costs   []Cost
}

func (m *Memo) costs(nodes *Nodes) []Cost {
	options := nodes.view.Options.WithoutPresentation()
	if last := m.last.Load(); last != nil && last.options == options {
		return last.costs
	}
	costs := nodes.Costs()
	m.last.Store(&memoEntry{options, costs})
	return costs
}
