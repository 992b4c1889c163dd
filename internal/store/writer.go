package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/clickhouse"
	"example.com/hotpath/internal/filestore"
	"example.com/hotpath/internal/memory"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
	"example.com/hotpath/internal/remote"
	"example.com/hotpath/internal/snapshot"
)

// DefaultMaxSize is the usual bound on a folder or a spool, in bytes.
const DefaultMaxSize = 2 << 30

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

// WriteOptions say how a store is written.
type WriteOptions struct {
	Every   time.Duration  // the longest that is planned between a target's snapshots
	Keep    time.Duration  // 0 is for ever
	MaxSize int64          // of the folder, or of the spool; 0 is DefaultMaxSize
	Spool   string         // where snapshots wait for ClickHouse; "" is in the user's cache
	TLS     remote.Options // its files are for ClickHouse
	Warn    func(string)   // may be nil, and is called from any goroutine
}

// A Writer saves snapshots.
type Writer struct {
	name  string
	every time.Duration
	sink  sink

	mutex    sync.Mutex
	reducers map[uint64]*snapshot.Reducer // by target
}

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
	if o.MaxSize == 0 {
		o.MaxSize = DefaultMaxSize
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	sink, err := openSink(ctx, location, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(location), err)
	}
	return &Writer{name: Name(location), every: o.Every, sink: sink, reducers: map[uint64]*snapshot.Reducer{}}, nil
}

func openSink(ctx context.Context, location string, o WriteOptions) (sink, error) {
	if clickhouse.Is(location) {
		return newFleetSink(ctx, location, o)
	}
	if strings.Contains(location, "://") {
		return nil, errors.New("a store is a folder, or clickhouse://HOST:8123/DATABASE")
	}
	// Its name could then mean two things.
	if code, _ := filepath.Glob(filepath.Join(location, "*.go")); len(code) > 0 || recording.Is(location) {
		return nil, errors.New("this folder is a package or a recording; give the store a folder of its own")
	}
	return filestore.Create(location, filestore.Limits{Keep: o.Keep, MaxSize: o.MaxSize})
}

// Save returns nil once the snapshot would outlive a crash. Any number of targets
// may be saved at once, but the snapshots of each must come one after the other.
func (w *Writer) Save(s Snapshot) error {
	var profiles [snapshot.Kinds]*profile.Profile
	for kind := range snapshot.Kinds {
		profiles[kind] = s.Profiles[typeOf(kind)]
	}
	record, err := w.reducer(s.Target).Reduce(s.Time, s.Restarted, profiles)
	if err != nil {
		return err
	}
	record.Memory = s.Memory
	if err := w.sink.Append(record); err != nil {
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
func (w *Writer) Close() error { return w.sink.Close() }
