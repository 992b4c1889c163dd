package clickhouse

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

// A Writer inserts snapshots, with the stacks that it has not sent before. It is safe for concurrent use.
type Writer struct {
	DB *Database

	largest  atomic.Int64 // bytes in a request; 0 until a proxy has refused one for its size
	settings atomic.Pointer[url.Values]

	mutex sync.Mutex
	sent  map[uint64]struct{} // frames and stacks, each mixed with its service and month
}

// maxSent bounds the memory of what was sent, to about 20 MB. Forgetting only costs rows that the server merges away.
const maxSent = 1 << 20

// Insert stores records. After an error, any of them may be stored or not; insert them again.
func (w *Writer) Insert(ctx context.Context, records []*snapshot.Record) error {
	b := batch{brings: map[uint64]struct{}{}}
	w.mutex.Lock()
	b.sent = w.sent
	for _, r := range records {
		b.add(r)
	}
	w.mutex.Unlock()

	err := w.send(ctx, &b)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err != nil && !hasStatus(err, http.StatusRequestEntityTooLarge) { // the server that comes back may be a newer or an empty one
		w.sent = nil
		w.settings.Store(nil)
	}
	if w.sent == nil || len(w.sent) > maxSent {
		w.sent = map[uint64]struct{}{}
	}
	if err == nil {
		for key := range b.brings {
			w.sent[key] = struct{}{}
		}
	}
	return err
}

func (w *Writer) send(ctx context.Context, b *batch) error {
	settings := w.settings.Load()
	if settings == nil {
		found, err := w.DB.insertSettings(ctx)
		if err != nil {
			return err
		}
		settings = &found
		w.settings.Store(settings)
	}
	// In this order, a reader never finds a name for something that is not there.
	if err := w.insert(ctx, *settings, framesTable(), b.frames); err != nil {
		return err
	}
	if err := w.insert(ctx, *settings, stacksTable(), b.stacks); err != nil {
		return err
	}
	return w.insert(ctx, *settings, snapshotsTable(), b.snapshots)
}

// A batch is the rows for one insert into each table.
type batch struct {
	frames, stacks, snapshots block
	sent, brings              map[uint64]struct{}

	// Of the record that is being added.
	month   day
	service string
	scope   uint64
	stack   []profile.LocationID
}

func (b *batch) add(r *snapshot.Record) {
	b.month, b.service = dayOf(r.Time).month(), r.Target.Service
	b.scope = xxhash.Sum64String(b.month.String() + b.service)

	row := &b.snapshots.rows
	defer b.snapshots.endRow()
	row.date(dayOf(r.Time))
	row.text(b.service)
	row.int64(r.Time.UnixNano())
	row.uint64(r.Stretch)
	row.int64(int64(r.Span))
	row.uint64(r.Target.ID())
	row.text(r.Target.Instance)
	keys := r.Target.LabelKeys()
	array(row, keys, row.text)
	array(row, keys, func(key string) { row.text(r.Target.Labels[key]) })
	for _, bytes := range snapshot.MemoryParts(&r.Memory) {
		row.int64(*bytes)
	}
	for kind := range snapshot.Kinds {
		part, table, taken := r.Parts[kind], r.Tables[kind], byte(1)
		if table == nil {
			table, taken = new(snapshot.Table), 0
		}
		*row = append(*row, taken)
		row.int64(part.Period)
		row.int64(int64(part.Window))
		array(row, table.IDs, row.uint64)
		for column := range kind.Width() {
			row.length(len(table.IDs))
			for i := range table.IDs {
				row.int64(table.Values(i)[column])
			}
			row.int64(part.Totals[column])
		}
		for i := range table.IDs {
			b.addStack(table, i)
		}
	}
}

// begin starts the row of a frame or a stack, unless the server has it or will.
func (b *batch) begin(row *rows, id uint64) (isNew bool) {
	key := id ^ b.scope
	if _, known := b.sent[key]; known {
		return false
	} else if _, known := b.brings[key]; known {
		return false
	}
	b.brings[key] = struct{}{}
	row.date(b.month)
	row.text(b.service)
	row.uint64(id)
	return true
}

func (b *batch) addStack(table *snapshot.Table, i int) {
	row := &b.stacks.rows
	if !b.begin(row, table.IDs[i]) {
		return
	}
	b.stack = table.Frames(i, b.stack)
	array(row, b.stack, func(frame profile.LocationID) {
		row.uint64(table.FrameID(frame))
		b.addFrame(table, frame)
	})
	labels := table.Labels(i)
	array(row, labels, func(l profile.Label) { row.text(l.Key) })
	array(row, labels, func(l profile.Label) { row.text(l.Text) })
	array(row, labels, func(l profile.Label) { row.int64(l.Number) })
	array(row, labels, func(l profile.Label) { row.text(l.Unit) })
	b.stacks.endRow()
}

func (b *batch) addFrame(table *snapshot.Table, frame profile.LocationID) {
	row := &b.frames.rows
	if !b.begin(row, table.FrameID(frame)) {
		return
	}
	lines := table.Lines(frame)
	array(row, lines, func(l snapshot.Line) { row.text(l.Function) })
	array(row, lines, func(l snapshot.Line) { row.text(l.File) })
	array(row, lines, func(l snapshot.Line) { row.int64(l.Line) })
	array(row, lines, func(l snapshot.Line) { row.int64(l.StartLine) })
	b.frames.endRow()
}
