package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/clickhouse"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// A Snapshot is what was taken of a target at one time.
type Snapshot struct {
	Target Target
	Time   time.Time
	// Restarted says that the process began after the target's last snapshot, so that it counts from zero.
	Restarted bool
	// Profiles has any of the CPU, heap and goroutine profiles, as the runtime gives them.
	Profiles map[recording.Type]*profile.Profile
	Memory   memory.Breakdown
}

// WriteOptions say how a store is written. By default, nothing is ever deleted.
type WriteOptions struct {
	Every time.Duration // the longest that is planned between a target's snapshots

	Services []string      // the only ones whose snapshots Keep and MaxSize delete
	Keep     time.Duration // 0 is for ever
	MaxSize  int64         // in a folder, 0 is no bound; in a spool, 2 GiB
	// Instances narrows Keep in ClickHouse, for the services whose name is only an address
	// such as localhost:6060. Other watchers may mean something else by it.
	Instances map[string][]string

	KeepLabels, DropLabels []string // keys of profile labels that are always stored, and never

	Spool string         // where snapshots wait for ClickHouse; "" is in the user's cache
	TLS   remote.Options // its files are for ClickHouse
	Warn  func(string)   // may be nil, and is called from any goroutine
}

// A Writer saves snapshots.
type Writer struct {
	name    string
	every   time.Duration
	sink    sink
	labels  *labelFilter
	ledger  *ledger
	notices *notices

	mutex    sync.Mutex
	reducers map[uint64]*snapshot.Reducer // by target
}

// A sink tells the ledger when a record is in the store, which may be after Append has returned.
type sink interface {
	Append(*snapshot.Record) error
	Close() error
}

// NewWriter opens the store at a location for writing, and makes it if there is none.
// Once ctx has ended, snapshots are still saved, but no longer wait for others to join them.
func NewWriter(ctx context.Context, location string, o WriteOptions) (*Writer, error) {
	if o.Every <= 0 {
		return nil, errors.New("the time between snapshots must be more than zero")
	}
	if len(o.Services) == 0 && (o.Keep > 0 || o.MaxSize > 0) {
		return nil, errors.New("a limit on a store needs the services that it is for")
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	w := &Writer{name: Name(location), every: o.Every, ledger: newLedger(), notices: &notices{print: o.Warn}, reducers: map[uint64]*snapshot.Reducer{}}
	w.labels = newLabelFilter(o.KeepLabels, o.DropLabels, w.notices)
	var err error
	switch {
	case clickhouse.Is(location):
		w.sink, err = newFleetSink(ctx, location, o, w.ledger, w.notices)
	case strings.Contains(location, "://"):
		err = errors.New("a store is a folder, or clickhouse://HOST:8123/DATABASE")
	default:
		w.sink, err = newFolderSink(location, o, w.ledger, w.notices)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.name, err)
	}
	return w, nil
}

// Save returns nil once the snapshot would outlive a crash, in the store or in its spool.
// Any number of targets may be saved at once, but the snapshots of each must come one after the other.
func (w *Writer) Save(s Snapshot) error {
	var profiles [snapshot.Kinds]*profile.Profile
	for kind := range snapshot.Kinds {
		profiles[kind] = s.Profiles[typeOf(kind)]
	}
	profiles = w.labels.apply(s.Target.Service, profiles)
	record, err := w.reducer(s.Target).Reduce(s.Time, s.Restarted, profiles)
	if err != nil {
		return err
	}
	record.Memory = s.Memory
	w.ledger.begin(record)
	if err := w.sink.Append(record); err != nil {
		w.ledger.lost(record)
		return fmt.Errorf("%s: %w", w.name, err)
	}
	return nil
}

func (w *Writer) reducer(target Target) *snapshot.Reducer {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	id := target.ID()
	if w.reducers[id] == nil {
		w.reducers[id] = &snapshot.Reducer{Target: target, Every: w.every}
	}
	return w.reducers[id]
}

// Close ends the writing, after the last Save has returned.
func (w *Writer) Close() error {
	defer w.notices.flush()
	w.labels.sayWhatWasHeldBack()
	return w.sink.Close()
}

// Tally is final after Close, which sends what it can of the spool.
func (w *Writer) Tally(target Target) Tally { return w.ledger.tally(target) }

// Warnings says what was deleted, left out or held up so far.
func (w *Writer) Warnings() []notice.Warning { return w.notices.all() }
