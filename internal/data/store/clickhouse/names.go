package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

const missingFunction = "[stack unavailable]"

type storedStack struct {
	frames []uint64
	labels []profile.Label
}

// addNamed fetches the stacks of some sums, and adds the sums to totals.
func (r *Reader) addNamed(ctx context.Context, f snapshot.Filter, sums []stackSum, totals *snapshot.Totals) error {
	stacks, lines, err := r.fetchStacks(ctx, f, sums)
	if err != nil {
		return err
	}
	locations := map[uint64]profile.LocationID{}
	location := func(frame uint64) profile.LocationID {
		id, known := locations[frame]
		if !known {
			if lines[frame] == nil {
				r.missedStacks.Store(true)
				lines[frame] = []snapshot.Line{{Function: missingFunction}}
			}
			id = totals.Frame(lines[frame])
			locations[frame] = id
		}
		return id
	}
	var frames []profile.LocationID
	for _, sum := range sums {
		stack, found := stacks[sum.id]
		if !found {
			stack.frames = []uint64{0}
		}
		frames = frames[:0]
		for _, frame := range stack.frames {
			frames = append(frames, location(frame))
		}
		row := totals.Row(frames, stack.labels)
		for i := range totals.Kind.Counters() {
			totals.AddCounter(row, i, sum.counters[i])
		}
		for i := range totals.Kind.Width() - totals.Kind.Counters() {
			totals.AddGauge(row, i, sum.gauges[i])
		}
	}
	return nil
}

func (r *Reader) fetchStacks(ctx context.Context, f snapshot.Filter, sums []stackSum) (map[uint64]storedStack, map[uint64][]snapshot.Line, error) {
	ids := make([]uint64, len(sums))
	for i, sum := range sums {
		ids[i] = sum.id
	}
	stacks, lines := make(map[uint64]storedStack, len(ids)), map[uint64][]snapshot.Line{}
	err := r.lookUp(ctx, f, stacksTable(), ids, func(id uint64, s *scanner) {
		stack := storedStack{frames: scanArray(s, s.uint64)}
		scanField(s, &stack.labels, func(l *profile.Label) { l.Key = s.text() })
		scanField(s, &stack.labels, func(l *profile.Label) { l.Text = s.text() })
		scanField(s, &stack.labels, func(l *profile.Label) { l.Number = s.int64() })
		scanField(s, &stack.labels, func(l *profile.Label) { l.Unit = s.text() })
		stacks[id] = stack
		for _, frame := range stack.frames {
			lines[frame] = nil
		}
	})
	if err != nil {
		return nil, nil, err
	}
	err = r.lookUp(ctx, f, framesTable(), slices.Sorted(maps.Keys(lines)), func(id uint64, s *scanner) {
		var frame []snapshot.Line
		scanField(s, &frame, func(l *snapshot.Line) { l.Function = s.text() })
		scanField(s, &frame, func(l *snapshot.Line) { l.File = s.text() })
		scanField(s, &frame, func(l *snapshot.Line) { l.Line = s.int64() })
		scanField(s, &frame, func(l *snapshot.Line) { l.StartLine = s.int64() })
		lines[id] = frame
	})
	return stacks, lines, err
}

// lookUp reads the row of each id, from the column after the id on. With the ids
// in order, each query reads a range of the table's key that no other does.
func (r *Reader) lookUp(ctx context.Context, f snapshot.Filter, t table, ids []uint64, read func(uint64, *scanner)) error {
	const atOnce = 10_000 // fits the usual limit on the length of a query

	scope := where(snapshot.Filter{Service: f.Service})
	if !f.From.IsZero() {
		scope += fmt.Sprint(" AND month >= ", dayOf(f.From).month())
	}
	if !f.To.IsZero() {
		scope += fmt.Sprint(" AND month <= ", dayOf(f.To).month())
	}
	t.columns = t.columns[slices.Index(t.columns, "id UInt64"):]
	for some := range slices.Chunk(ids, atOnce) {
		statement := fmt.Sprintf("SELECT %s FROM %s WHERE %s AND id IN (%s) LIMIT 1 BY id",
			t.columnNames(), r.db.table(t.name), scope, list(some, decimal))
		if err := r.db.query(ctx, statement, func(s *scanner) { read(s.uint64(), s) }); err != nil {
			return err
		}
	}
	return nil
}
