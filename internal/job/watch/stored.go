package watch

import (
	"fmt"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/sys/unit"
)

// CountStored adds what became of the snapshots, which is known only once the store is closed.
// It returns an error unless the store has taken them all.
func (r *Report) CountStored(closed *store.Writer) error {
	for i := range r.Targets {
		t := &r.Targets[i]
		tally := closed.Tally(store.Target{Service: t.Service, Instance: t.Instance, Labels: t.Labels})
		t.Saved, t.Spooled, t.Lost = tally.Saved, tally.Spooled, t.Snapshots-tally.Saved-tally.Spooled
	}
	r.Warnings = append(r.Warnings, closed.Warnings()...)
	if all := r.sum(); all.Saved < all.Snapshots {
		return fmt.Errorf("the store lacks %d of %s: %d in the spool, %d lost; the warnings say why",
			all.Snapshots-all.Saved, unit.Count(all.Snapshots, "snapshot"), all.Spooled, all.Lost)
	}
	return nil
}

// sum adds up the targets' counts of snapshots.
func (r *Report) sum() (all Status) {
	for _, t := range r.Targets {
		all.Snapshots += t.Snapshots
		all.Saved += t.Saved
		all.Spooled += t.Spooled
		all.Lost += t.Lost
	}
	return all
}
