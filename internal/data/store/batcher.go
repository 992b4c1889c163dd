package store

import (
	"slices"
	"sync"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

// A batcher gathers records for one insert. ClickHouse makes a file of each insert, and cannot take many a second.
type batcher struct {
	pause time.Duration   // for which a batch gathers records
	hurry <-chan struct{} // once it is closed, none does
	send  func([]*snapshot.Record) (left []*snapshot.Record)

	mutex sync.Mutex
	open  *batch // nil unless one is gathering records
}

type batch struct {
	records, left []*snapshot.Record
	done          chan struct{}
}

// add puts a record in the open batch, and reports whether it was sent. Whoever opens a batch sends it.
func (q *batcher) add(r *snapshot.Record) bool {
	q.mutex.Lock()
	b, isSender := q.open, q.open == nil
	if isSender {
		b = &batch{done: make(chan struct{})}
		q.open = b
	}
	b.records = append(b.records, r)
	q.mutex.Unlock()

	if isSender {
		select {
		case <-time.After(q.pause):
		case <-q.hurry:
		}
		q.mutex.Lock()
		q.open = nil
		q.mutex.Unlock()
		b.left = q.send(b.records)
		close(b.done)
	}
	<-b.done
	return !slices.Contains(b.left, r)
}
