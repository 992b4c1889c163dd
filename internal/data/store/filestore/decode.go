package filestore

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

var errDamaged = errors.New("the record is damaged")

// A cursor reads what a buffer wrote. After a fault it gives only zeros.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) fail() { c.rest, c.failed = nil, true }

func (c *cursor) more() bool { return len(c.rest) > 0 }

func (c *cursor) number() int64 {
	n, length := binary.Uvarint(c.rest)
	if length <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[length:]
	return int64(n)
}

// below reads a number from zero up to limit. It fails, and returns zero, for any other.
func (c *cursor) below(limit int64) int64 {
	if n := c.number(); 0 <= n && n < limit {
		return n
	}
	c.fail()
	return 0
}

func (c *cursor) amount() int64 { return c.below(math.MaxInt64) }

func (c *cursor) section() []byte {
	length := c.number()
	if length < 0 || length > int64(len(c.rest)) {
		c.fail()
		return nil
	}
	content := c.rest[:length]
	c.rest = c.rest[length:]
	return content
}

func (c *cursor) text() string { return string(c.section()) }

func decodeSummary(encoded []byte) (*snapshot.Summary, error) {
	c := cursor{rest: encoded}
	s := &snapshot.Summary{Stretch: uint64(c.number()), Time: time.Unix(0, c.amount()), Span: time.Duration(c.amount())}
	s.Target.Service, s.Target.Instance = c.text(), c.text()
	if count := c.below(int64(len(c.rest))); count > 0 {
		s.Target.Labels = map[string]string{}
		for range count {
			key := c.text()
			s.Target.Labels[key] = c.text()
		}
	}
	for _, bytes := range snapshot.MemoryParts(&s.Memory) {
		*bytes = c.number()
	}
	for kind := range snapshot.Kinds {
		if part := &s.Parts[kind]; c.below(2) == 1 {
			part.Taken, part.Period, part.Window = true, c.number(), time.Duration(c.amount())
			for i := range kind.Width() {
				part.Totals[i] = c.amount()
			}
		}
	}
	if c.failed || c.more() || s.Span == 0 {
		return nil, errDamaged
	}
	return s, nil
}

// A decoder reads the bodies of one file in order. It unpacks a frame or a stack
// only when a sum needs it, and then once.
type decoder struct {
	texts          []string
	frames, stacks [][]byte
	tables         [snapshot.Kinds][]byte // of the latest body

	// What the frames and stacks are called in the totals, plus one.
	totals    *snapshot.Totals
	locations []profile.LocationID
	rows      []int

	lines  []snapshot.Line
	stack  []profile.LocationID
	labels []profile.Label
}

// forget empties the dictionary, and keeps its memory for the next file.
func (d *decoder) forget() {
	d.texts, d.frames, d.stacks, d.totals = d.texts[:0], d.frames[:0], d.stacks[:0], nil
}

// next takes the next body, which must stay as it is while its tables are used.
func (d *decoder) next(body []byte) error {
	c := cursor{rest: body}
	switch c.number() {
	case 0:
		d.forget()
	case int64(len(d.texts) + len(d.frames) + len(d.stacks)):
	default:
		return errDamaged
	}
	texts := cursor{rest: c.section()}
	for all := string(texts.rest); texts.more(); { // one allocation for them all
		length := len(texts.section())
		end := len(all) - len(texts.rest)
		d.texts = append(d.texts, all[end-length:end])
	}
	failed := texts.failed
	for _, list := range []*[][]byte{&d.frames, &d.stacks} {
		entries := cursor{rest: slices.Clone(c.section())}
		for entries.more() {
			*list = append(*list, entries.section())
		}
		failed = failed || entries.failed
	}
	for kind := range d.tables {
		d.tables[kind] = c.section()
	}
	if failed || c.failed || c.more() {
		return errDamaged
	}
	return nil
}

// addTo adds the latest body to totals, with its gauges multiplied by weight, and its counters only if they count.
func (d *decoder) addTo(totals *snapshot.Totals, weight float64, counts bool) error {
	if d.totals != totals {
		d.totals, d.locations, d.rows = totals, d.locations[:0], d.rows[:0]
	}
	d.locations = append(d.locations, make([]profile.LocationID, len(d.frames)-len(d.locations))...)
	d.rows = append(d.rows, make([]int, len(d.stacks)-len(d.rows))...)

	counters, gauges := totals.Kind.Counters(), totals.Kind.Width()-totals.Kind.Counters()
	c := cursor{rest: d.tables[totals.Kind]}
	for c.more() {
		stack := c.below(int64(len(d.stacks)))
		if c.failed || d.rows[stack] == 0 && !d.unpackStack(stack) {
			return errDamaged
		}
		row := d.rows[stack] - 1
		for i := range counters {
			if amount := c.amount(); counts {
				totals.AddCounter(row, i, amount)
			}
		}
		for i := range gauges {
			totals.AddGauge(row, i, float64(c.amount())*weight)
		}
	}
	if c.failed {
		return errDamaged
	}
	return nil
}

func (d *decoder) unpackStack(number int64) (ok bool) {
	c := cursor{rest: d.stacks[number]}
	d.stack, d.labels = d.stack[:0], d.labels[:0]
	for range c.below(int64(len(c.rest))) {
		frame := c.below(int64(len(d.frames)))
		if c.failed || d.locations[frame] == 0 && !d.unpackFrame(frame) {
			return false
		}
		d.stack = append(d.stack, d.locations[frame]-1)
	}
	for c.more() {
		d.labels = append(d.labels, profile.Label{Key: d.text(&c), Text: d.text(&c), Number: c.number(), Unit: d.text(&c)})
	}
	d.rows[number] = d.totals.Row(d.stack, d.labels) + 1
	return !c.failed
}

func (d *decoder) unpackFrame(number int64) (ok bool) {
	c := cursor{rest: d.frames[number]}
	d.lines = d.lines[:0]
	for c.more() {
		d.lines = append(d.lines, snapshot.Line{
			Function: d.text(&c), File: d.text(&c), Line: c.number(), StartLine: c.number(),
		})
	}
	d.locations[number] = d.totals.Frame(d.lines) + 1
	return !c.failed
}

func (d *decoder) text(c *cursor) string {
	number := c.below(int64(len(d.texts)))
	if c.failed {
		return ""
	}
	return d.texts[number]
}

// record makes the latest body a record again.
func (d *decoder) record(s *snapshot.Summary) (*snapshot.Record, error) {
	r := &snapshot.Record{Summary: *s}
	for kind := range snapshot.Kinds {
		if !s.Parts[kind].Taken {
			continue
		}
		totals := snapshot.NewTotals(kind)
		err := d.addTo(totals, 1, true)
		if err == nil {
			r.Tables[kind], err = snapshot.NewTable(kind, totals.Profile())
		}
		if err != nil {
			return nil, errDamaged
		}
	}
	return r, nil
}
