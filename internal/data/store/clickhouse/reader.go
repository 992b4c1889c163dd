package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

// A Reader is a snapshot.Source that has the server do the sums. It is safe for concurrent use.
type Reader struct {
	db           *Database
	missedStacks atomic.Bool
}

// Open checks that the database has a store.
func (db *Database) Open(ctx context.Context) (*Reader, error) {
	if err := db.checkVersion(ctx); err != nil {
		return nil, err
	}
	return &Reader{db: db}, nil
}

// chosen is the snapshots that a filter chooses. FINAL leaves one of each that was sent twice.
func (r *Reader) chosen(f snapshot.Filter) string {
	return r.db.table(snapshotsTable().name) + " FINAL WHERE " + where(f)
}

const memoryTotal = "(memory_live + memory_garbage + memory_idle + memory_stacks + memory_runtime + memory_outside)"

// Stretches implements snapshot.Source.
func (r *Reader) Stretches(ctx context.Context, f snapshot.Filter, kind snapshot.Kind) (stretches []snapshot.Stretch, err error) {
	counter := "0"
	if kind.Counters() > 0 {
		counter = valueColumns(kind)[kind.Counters()-1] + "_total"
	}
	statement := fmt.Sprintf(
		`SELECT stretch, any(target), any(service), count(), argMin(nanos - span, nanos), min(nanos), max(nanos),
		max(span), sum(span), sum(%[1]v_window), max(%[1]v_period), sum(toFloat64(%[2]s)), sumIf(span, %[3]s > 0), %[4]s
		FROM %[5]s AND %[1]v_taken GROUP BY stretch`,
		kind, counter, memoryTotal,
		list(memoryColumns(), func(name string) string { return "sum(toFloat64(" + name + ") * span)" }), r.chosen(f))
	err = r.db.query(ctx, statement, func(s *scanner) {
		stretch := snapshot.Stretch{
			ID: s.uint64(), Target: s.uint64(), Service: s.text(), Snapshots: int(s.int64()),
			Start: time.Unix(0, s.int64()), First: time.Unix(0, s.int64()), Last: time.Unix(0, s.int64()),
			LongestSpan: time.Duration(s.int64()), Spans: time.Duration(s.int64()), Windows: time.Duration(s.int64()),
			Period: s.int64(), Counted: s.float64(), MemorySpans: time.Duration(s.int64()),
		}
		for i := range stretch.Memory {
			stretch.Memory[i] = s.float64()
		}
		stretches = append(stretches, stretch)
	})
	return stretches, err
}

// A stackSum is one row of the server's sum.
type stackSum struct {
	id       uint64
	counters [snapshot.MaxWidth / 2]int64
	gauges   [snapshot.MaxWidth / 2]float64
}

// Sum implements snapshot.Source.
func (r *Reader) Sum(ctx context.Context, f snapshot.Filter, weights map[uint64]snapshot.Weight, totals *snapshot.Totals) (count int, err error) {
	kind := totals.Kind
	ids := slices.Sorted(maps.Keys(weights))
	byStretch := func(ids []uint64, value func(snapshot.Weight) string, otherwise string) string {
		return fmt.Sprintf("transform(stretch, [%s], [%s], %s)",
			list(ids, decimal), list(ids, func(id uint64) string { return value(weights[id]) }), otherwise)
	}
	weight := byStretch(ids, func(w snapshot.Weight) string { return strconv.FormatFloat(w.PerNanos, 'e', -1, 64) }, "0.0")
	last := byStretch(ids, func(w snapshot.Weight) string { return decimal(w.Last.UnixNano()) }, "toUInt64(0)")
	counts := "1" // snapshot.Weight.Counts
	if later := slices.DeleteFunc(ids, func(id uint64) bool { return weights[id].CountedUntil.IsZero() }); len(later) > 0 {
		until := byStretch(later, func(w snapshot.Weight) string { return decimal(w.CountedUntil.UnixNano()) }, "toUInt64(0)")
		counts = fmt.Sprintf("nanos - intDiv(%v_window, 2) > toInt64(%s)", kind, until)
	}
	chosen := fmt.Sprintf("%s AND %v_taken AND nanos <= toInt64(%s)", r.chosen(f), kind, last)

	var sums, joined []string
	for i, name := range valueColumns(kind) {
		joined = append(joined, name+" AS each_"+name)
		if i < kind.Counters() {
			sums = append(sums, "sum(each_"+name+" * counts)")
		} else {
			sums = append(sums, "sum(each_"+name+" * weight)")
		}
	}
	// A row holds thousands of stacks, so a block of the usual 65,536 rows would take gigabytes.
	statement := fmt.Sprintf(
		`SELECT stack, %[2]s FROM (SELECT %[1]v_stacks, %[3]s, span * %[4]s AS weight, %[7]s AS counts FROM %[5]s)
		ARRAY JOIN %[1]v_stacks AS stack, %[6]s GROUP BY stack ORDER BY stack SETTINGS max_block_size = 256`,
		kind, strings.Join(sums, ", "), strings.Join(valueColumns(kind), ", "),
		weight, chosen, strings.Join(joined, ", "), counts)
	var rows []stackSum
	err = r.db.query(ctx, statement, func(s *scanner) {
		row := stackSum{id: s.uint64()}
		for i := range kind.Counters() {
			row.counters[i] = s.int64()
		}
		for i := range kind.Width() - kind.Counters() {
			row.gauges[i] = s.float64()
		}
		rows = append(rows, row)
	})
	if err == nil {
		err = r.db.query(ctx, fmt.Sprintf("SELECT count(), sumIf(%v_window, NOT (%s)) FROM %s", kind, counts, chosen), func(s *scanner) {
			count, totals.Repeated = int(s.int64()), time.Duration(s.int64())
		})
	}
	if err != nil {
		return 0, err
	}
	return count, r.addNamed(ctx, f, rows, totals)
}

// Cells implements snapshot.Source.
func (r *Reader) Cells(ctx context.Context, f snapshot.Filter, step time.Duration) (cells []snapshot.Cell, err error) {
	rate := func(total, window string) string {
		return fmt.Sprintf("sumIf(toFloat64(%[1]s), %[2]s > 0), sum(toFloat64(%[2]s))", total, window)
	}
	level := func(value, isKnown string) string {
		return fmt.Sprintf("sumIf(toFloat64(%[1]s) * span, %[2]s), sumIf(toFloat64(span), %[2]s)", value, isKnown)
	}
	measures := [snapshot.Measures]string{
		snapshot.Cores:      rate("cpu_nanos_total", "cpu_window"),
		snapshot.Allocation: rate("alloc_space_total", "heap_window"),
		snapshot.HeapInUse:  level("inuse_space_total", "heap_taken"),
		snapshot.Goroutines: level("goroutines_total", "goroutine_taken"),
		snapshot.Memory:     level(memoryTotal, memoryTotal+" > 0"),
	}
	statement := fmt.Sprintf("SELECT target, intDiv(nanos, toInt64(%d)) AS step, %s FROM %s GROUP BY target, step",
		int64(step), strings.Join(measures[:], ", "), r.chosen(f))
	err = r.db.query(ctx, statement, func(s *scanner) {
		cell := snapshot.Cell{Target: s.uint64(), Step: s.int64()}
		for m := range snapshot.Measures {
			cell.Amount[m], cell.Nanos[m] = s.float64(), s.float64()
		}
		cells = append(cells, cell)
	})
	return cells, err
}

// Warnings implements snapshot.Source.
func (r *Reader) Warnings() []string {
	if !r.missedStacks.Load() {
		return nil
	}
	return []string{"some stacks are not in the database, and count as " + missingFunction + "; a replica may be behind, or their month was dropped"}
}
