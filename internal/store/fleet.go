package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hotpath/internal/clickhouse"
	"example.com/hotpath/internal/snapshot"
)

// These bound requests. Nothing waits for the spool, so it can be sent to a server that is slow.
const (
	usualPatience = 10 * time.Second
	spoolPatience = 2 * time.Minute
)

func withPatience(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, fmt.Errorf("ClickHouse has not answered for %v", patience))
}

// A fleetSink sends records to ClickHouse in batches, and keeps them in a spool while it is down.
type fleetSink struct {
	WriteOptions
	name   string
	server clickhouse.Writer
	spool  *spool
	hurry  <-chan struct{}
	isDown atomic.Bool

	mutex sync.Mutex
	open  *batch // nil unless one is gathering records

	stopTending context.CancelFunc
	tending     sync.WaitGroup
}

// A batch is records that go in one insert. ClickHouse makes a file of each insert, and cannot take many a second.
type batch struct {
	records []*snapshot.Record
	done    chan struct{}
	err     error
}

func newFleetSink(ctx context.Context, location string, o WriteOptions) (sink, error) {
	db, err := clickhouse.Parse(location, o.TLS)
	if err != nil {
		return nil, err
	}
	f := &fleetSink{WriteOptions: o, name: Name(location), server: clickhouse.Writer{DB: db}, hurry: ctx.Done()}
	unready := f.prepare(ctx)
	if clickhouse.IsLasting(unready) || ctx.Err() != nil {
		return nil, errors.Join(unready, ctx.Err())
	}
	if f.spool, err = openSpool(db.String(), o); err != nil {
		return nil, err
	}
	if unready != nil {
		f.goDown(unready)
	}
	ctx, f.stopTending = context.WithCancel(context.WithoutCancel(ctx))
	f.tending.Go(func() { f.tend(ctx) })
	return f, nil
}

// pause is how long a batch gathers records, and how soon a server that is down is tried again.
func (f *fleetSink) pause() time.Duration { return min(f.Every/6, 5*time.Second) }

func (f *fleetSink) Append(r *snapshot.Record) error {
	if !f.isDown.Load() {
		err := f.sendWithOthers(r)
		if err == nil {
			return nil
		}
		f.goDown(err)
	}
	if err := f.spool.own.Append(r); err != nil {
		return fmt.Errorf("ClickHouse is down, and the spool cannot take the snapshot: %w", err)
	}
	return nil
}

// sendWithOthers adds a record to the open batch. Whoever opens a batch sends it.
func (f *fleetSink) sendWithOthers(r *snapshot.Record) error {
	f.mutex.Lock()
	b, isSender := f.open, f.open == nil
	if isSender {
		b = &batch{done: make(chan struct{})}
		f.open = b
	}
	b.records = append(b.records, r)
	f.mutex.Unlock()

	if isSender {
		select {
		case <-time.After(f.pause()):
		case <-f.hurry:
		}
		f.mutex.Lock()
		f.open = nil
		f.mutex.Unlock()
		b.err = f.insert(context.Background(), b.records, usualPatience)
		close(b.done)
	}
	<-b.done
	return b.err
}

func (f *fleetSink) prepare(ctx context.Context) error {
	ctx, cancel := withPatience(ctx, usualPatience)
	defer cancel()
	return f.server.DB.Prepare(ctx)
}

func (f *fleetSink) insert(ctx context.Context, records []*snapshot.Record, patience time.Duration) error {
	ctx, cancel := withPatience(ctx, patience)
	defer cancel()
	return f.server.Insert(ctx, records)
}

func (f *fleetSink) goDown(cause error) {
	if !f.isDown.Swap(true) {
		f.Warn(fmt.Sprintf("%s: %v; meanwhile snapshots wait in %s", f.name, cause, f.spool.dir))
	}
}

// tend empties the spool whenever it can, and drops old partitions.
func (f *fleetSink) tend(ctx context.Context) {
	var expired time.Time
	var isRefused bool
	for {
		switch err := f.catchUp(ctx); {
		case err == nil:
			if isRefused = false; f.Keep > 0 && time.Since(expired) > time.Hour {
				f.expire(ctx)
				expired = time.Now()
			}
		case clickhouse.IsLasting(err) && !isRefused:
			isRefused = true
			f.Warn(fmt.Sprintf("%s: %v; until that is mended, snapshots wait in %s", f.name, err, f.spool.dir))
		}
		select {
		case <-time.After(max(f.pause(), 100*time.Millisecond)):
		case <-ctx.Done():
			return
		}
	}
}

func (f *fleetSink) expire(ctx context.Context) {
	limited, cancel := withPatience(ctx, usualPatience)
	defer cancel()
	if err := f.server.DB.Expire(limited, time.Now().Add(-f.Keep)); err != nil && ctx.Err() == nil {
		f.Warn(fmt.Sprintf("%s: old snapshots were not dropped: %v", f.name, err))
	}
}

// catchUp sends what is in the spool. New snapshots join the spool until that has worked,
// so that a server that answers but takes no rows is not called well again.
func (f *fleetSink) catchUp(ctx context.Context) error {
	if f.spool.isEmpty() && !f.isDown.Load() {
		return nil
	}
	if err := f.prepare(ctx); err != nil {
		return err
	}
	if err := f.spool.drain(ctx, func(records []*snapshot.Record) error { return f.insert(ctx, records, spoolPatience) }); err != nil {
		return err
	}
	if f.isDown.Swap(false) {
		f.Warn(f.name + " takes snapshots again, and gets those that have waited")
	}
	return nil
}

func (f *fleetSink) Close() error {
	f.stopTending()
	f.tending.Wait()
	if !f.spool.isEmpty() {
		ctx, cancel := withPatience(context.Background(), usualPatience)
		defer cancel()
		if err := f.catchUp(ctx); err != nil {
			f.Warn(fmt.Sprintf("%s: %v; snapshots still wait in %s, and the next watcher with this store and spool sends them", f.name, err, f.spool.dir))
		}
	}
	return f.spool.close()
}
