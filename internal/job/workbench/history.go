package workbench

import (
	"context"
	"errors"
	"math"
	"time"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/data/store/snapshot"
)

// A history is the part of a store that the user has asked for.
type history struct {
	name   string
	store  *store.Store
	filter store.Filter
}

// A Range is a time from one millisecond since 1970 up to another. The zero value is all of it.
type Range struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// within narrows the history's filter. A page cannot see more than the command line has chosen.
func (h *history) within(r Range) store.Filter {
	f := h.filter
	if from := time.UnixMilli(r.From); r != (Range{}) && from.After(f.From) {
		f.From = from
	}
	if to := time.UnixMilli(r.To); r != (Range{}) && (f.To.IsZero() || to.Before(f.To)) {
		f.To = to
	}
	return f
}

func (h *history) read(ctx context.Context, r Range, name string) (*Input, error) {
	recorded, err := h.store.Read(ctx, h.within(r), "")
	if errors.Is(err, store.ErrNoSnapshots) && r != (Range{}) {
		return nil, errors.New("there are no snapshots in that range; choose another")
	} else if err != nil {
		return nil, err
	}
	in := &Input{Name: name, history: h, shown: r}
	in.setRecording(recorded)
	if r == (Range{}) { // a watcher may go on, and the timeline then shows more than this
		in.shown = Range{math.MaxInt64, recorded.Time.UnixMilli() + 1}
		for _, p := range in.Profiles {
			in.shown.From = min(in.shown.From, time.Unix(0, p.TimeNanos).UnixMilli())
		}
	}
	return in, nil
}

var errNoHistory = errors.New("only a store has a timeline")

// Between returns the workbench of a range of a store, compared with a base range unless that is zero.
// The zero range is what w shows.
func (w *Workbench) Between(chosen, base Range) (*Workbench, error) {
	h := w.after.history
	if chosen == (Range{}) && base == (Range{}) {
		return w, nil
	} else if h == nil {
		return nil, errNoHistory
	}
	key := [2]Range{chosen, base}
	bench, err := w.ranges.get(key, func() (_ *Workbench, err error) {
		after, before := w.after.Input, (*Input)(nil)
		if w.before != nil {
			before = w.before.Input
		}
		if chosen != (Range{}) {
			after, err = h.read(w.lifetime, chosen, h.name+", selection")
		}
		if base != (Range{}) && err == nil {
			before, err = h.read(w.lifetime, base, h.name+", base")
		}
		if err != nil {
			return nil, err
		}
		return New(w.lifetime, after, before, w.options)
	})
	if err != nil {
		w.ranges.forget(key) // the database may be back in a moment
	}
	return bench, err
}

// A Timeline is how the chosen instances did over time, all together.
type Timeline struct {
	Range
	Step  int64  `json:"step"` // in milliseconds; the last may end early
	Lanes []Lane `json:"lanes"`
}

// A Lane is one measure. Its values are null where nothing was measured.
type Lane struct {
	Name   string     `json:"name"`
	Unit   string     `json:"unit"` // bytes, bytes/s, cores or count
	Values []*float64 `json:"values"`
}

// Timeline draws a range of the store, as it is now.
func (w *Workbench) Timeline(r Range) (*Timeline, error) {
	const steps = 360

	h := w.after.history
	if h == nil {
		return nil, errNoHistory
	}
	measured, err := h.store.Timeline(w.lifetime, h.within(r), steps)
	if err != nil {
		return nil, err
	}
	t := &Timeline{
		Range: Range{measured.Start.UnixMilli(), measured.Last.UnixMilli() + 1}, Step: measured.Step.Milliseconds(),
	}
	add := func(m snapshot.Measure, name, unit string) {
		lane, isKnown := Lane{name, unit, make([]*float64, len(measured.Lines[m]))}, false
		for i, value := range measured.Lines[m] {
			if !math.IsNaN(value) {
				lane.Values[i], isKnown = &value, true
			}
		}
		if isKnown {
			t.Lanes = append(t.Lanes, lane)
		}
	}
	add(snapshot.Memory, "Memory", "bytes")
	add(snapshot.HeapInUse, "Live heap", "bytes")
	add(snapshot.Allocation, "Allocation", "bytes/s")
	add(snapshot.Goroutines, "Goroutines", "count")
	add(snapshot.Cores, "CPU", "cores")
	return t, nil
}
