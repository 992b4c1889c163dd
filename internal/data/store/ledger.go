package store

import (
	"sync"

	"example.com/hotpath/internal/data/store/snapshot"
)

// A Tally says where a target's snapshots are. One that is in neither count is lost.
type Tally struct {
	Saved   int // the store has taken them
	Spooled int // they wait for ClickHouse
}

// A ledger follows a writer's own records; a spool may also have an earlier watcher's. It is safe for concurrent use.
type ledger struct {
	mutex   sync.Mutex
	saved   map[uint64]int                // by target
	pending map[uint64]map[recordKey]bool // by target
}

type recordKey struct {
	stretch uint64
	nanos   int64
}

func keyOf(r *snapshot.Record) recordKey { return recordKey{r.Stretch, r.Time.UnixNano()} }

func newLedger() *ledger {
	return &ledger{saved: map[uint64]int{}, pending: map[uint64]map[recordKey]bool{}}
}

// begin notes a record that is on its way to the store.
func (l *ledger) begin(r *snapshot.Record) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	target := r.Target.ID()
	if l.pending[target] == nil {
		l.pending[target] = map[recordKey]bool{}
	}
	l.pending[target][keyOf(r)] = true
}

// stored counts each record once, however often it is sent.
func (l *ledger) stored(records ...*snapshot.Record) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, r := range records {
		if target := r.Target.ID(); l.pending[target][keyOf(r)] {
			delete(l.pending[target], keyOf(r))
			l.saved[target]++
		}
	}
}

func (l *ledger) lost(r *snapshot.Record) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.pending[r.Target.ID()], keyOf(r))
}

// losePending is for when the spool is empty, so that what has not arrived was damaged there.
func (l *ledger) losePending() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	clear(l.pending)
}

func (l *ledger) tally(target Target) Tally {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return Tally{l.saved[target.ID()], len(l.pending[target.ID()])}
}
