package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hotpath/internal/data/store/clickhouse"
	"example.com/hotpath/internal/data/store/snapshot"
)

// These bound requests. Nothing waits for the spool, so it can be sent to a server that is slow.
const (
	usualPatience = 10 * time.Second
	spoolPatience = 2 * time.Minute
)

func withPatience(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, fmt.Errorf("ClickHouse has not answered for %v", patience))
}

// A fleetSink sends records to ClickHouse in batches, and keeps in a spool those that it does not take.
type fleetSink struct {
	WriteOptions
	name    string
	server  clickhouse.Writer
	batcher batcher
	spool   *spool
	ledger  *ledger
	notices *notices
	isDown  atomic.Bool

	stopTending context.CancelFunc
	tending     sync.WaitGroup
}

func newFleetSink(ctx context.Context, location string, o WriteOptions, ledger *ledger, notices *notices) (sink, error) {
	db, err := clickhouse.Parse(location, o.TLS)
	if err != nil {
		return nil, err
	}
	f := &fleetSink{
		WriteOptions: o, name: Name(location), server: clickhouse.Writer{DB: db}, ledger: ledger, notices: notices,
	}
	f.batcher = batcher{pause: f.pause(), hurry: ctx.Done(), send: f.sendNew}
	unready := f.prepare(ctx)
	if clickhouse.IsLasting(unready) || ctx.Err() != nil {
		return nil, errors.Join(unready, ctx.Err())
	}
	if f.spool, err = openSpool(ctx, db.String(), o, notices); err != nil {
		return nil, err
	}
	if unready != nil {
		f.goDown(unready)
	}
	ctx, f.stopTending = context.WithCancel(context.WithoutCancel(ctx))
	f.tending.Go(func() { f.drainSpool(ctx) })
	if f.Keep > 0 {
		f.tending.Go(func() { f.expireHourly(ctx) })
	}
	return f, nil
}

// pause is how long a batch gathers records, and how soon a server that is down is tried again.
func (f *fleetSink) pause() time.Duration {
	return min(max(f.Every/6, 20*time.Millisecond), 5*time.Second)
}

func (f *fleetSink) Append(r *snapshot.Record) error {
	if !f.isDown.Load() && f.batcher.add(r) {
		return nil
	}
	if err := f.spool.add(r); err != nil {
		return fmt.Errorf("neither ClickHouse nor the spool takes the snapshot: %w", err)
	}
	return nil
}

// sendNew returns the records that have to wait.
func (f *fleetSink) sendNew(records []*snapshot.Record) []*snapshot.Record {
	ctx, cancel := withPatience(context.Background(), usualPatience)
	defer cancel()
	left, err := f.deliver(ctx, records)
	if err != nil {
		f.goDown(err)
	}
	return left
}

// deliver returns the records that are not stored. It returns an error only if the server
// takes none for now: a batch that a sound server refuses is halved, down to the records at fault.
func (f *fleetSink) deliver(ctx context.Context, records []*snapshot.Record) (left []*snapshot.Record, err error) {
	refusal := f.server.Insert(ctx, records)
	switch {
	case refusal == nil:
		f.ledger.stored(records...)
		return nil, nil
	case clickhouse.RefusesAll(refusal) || f.prepare(ctx) != nil:
		return records, refusal
	case len(records) == 1:
		f.notices.add("store-refused", "",
			"%s: a snapshot of %q was refused: %v; such snapshots wait in %s, and are offered again",
			f.name, records[0].Target.Service, refusal, f.spool.dir)
		return records, nil
	}
	first, second := records[:len(records)/2], records[len(records)/2:]
	if first, err = f.deliver(ctx, first); err == nil {
		second, err = f.deliver(ctx, second)
	}
	return slices.Concat(first, second), err
}

func (f *fleetSink) prepare(ctx context.Context) error {
	ctx, cancel := withPatience(ctx, usualPatience)
	defer cancel()
	return f.server.DB.Prepare(ctx)
}

func (f *fleetSink) goDown(cause error) {
	if !f.isDown.Swap(true) {
		f.Warn(fmt.Sprintf("%s: %v; meanwhile snapshots wait in %s", f.name, cause, f.spool.dir))
	}
}

// drainSpool empties the spool whenever it can. What a sound server refuses is offered ever less often.
func (f *fleetSink) drainSpool(ctx context.Context) {
	var nextOffer time.Time
	backOff := f.pause()
	for {
		if f.isDown.Load() || time.Now().After(nextOffer) {
			switch refused, err := f.catchUp(ctx); {
			case clickhouse.IsLasting(err):
				f.notices.add("store-refused", "all", "%s: %v; until that is mended, snapshots wait in %s",
					f.name, err, f.spool.dir)
			case refused:
				backOff = min(2*backOff, time.Hour)
				nextOffer = time.Now().Add(backOff)
			case err == nil:
				backOff = f.pause()
			}
		}
		if !sleep(ctx, f.pause()) {
			return
		}
	}
}

// catchUp sends what is in the spool, and reports whether some of it was refused. New snapshots join
// the spool until that has worked, so that a server that answers but takes no rows is not called well again.
func (f *fleetSink) catchUp(ctx context.Context) (refused bool, err error) {
	if f.spool.isEmpty() && !f.isDown.Load() {
		return false, nil
	}
	if err := f.prepare(ctx); err != nil {
		return false, err
	}
	err = f.spool.drain(ctx, func(records []*snapshot.Record) ([]*snapshot.Record, error) {
		ctx, cancel := withPatience(ctx, spoolPatience)
		defer cancel()
		left, err := f.deliver(ctx, records)
		refused = refused || err == nil && len(left) > 0
		return left, err
	})
	if err == nil && f.isDown.Swap(false) {
		f.Warn(f.name + " takes snapshots again, and gets those that have waited")
	}
	return refused, err
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (f *fleetSink) Close() error {
	f.stopTending()
	f.tending.Wait()
	if !f.spool.isEmpty() {
		ctx, cancel := withPatience(context.Background(), usualPatience)
		defer cancel()
		if _, err := f.catchUp(ctx); !f.spool.isEmpty() {
			f.notices.add("spooled", "",
				"%s: %v; snapshots still wait in %s, and the next watcher with this -store and -spool %s sends them",
				f.name, cmp.Or(err, errors.New("some snapshots are refused")), f.spool.dir, filepath.Dir(f.spool.dir))
		}
	}
	if f.spool.isEmpty() {
		f.ledger.losePending()
	}
	return f.spool.close()
}
