package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
)

// ErrNoSnapshots is in the error for a filter that chooses nothing.
var ErrNoSnapshots = errors.New("no snapshots")

// Read combines the snapshots that a filter chooses, as if they were one recording of a
// service. It has the profile of one type, or with "" all that there are.
func (s *Store) Read(ctx context.Context, f Filter, only recording.Type) (*recording.Recording, error) {
	return s.read(ctx, f, only, int(snapshot.Kinds))
}

// ReadFirst is Read for one profile. With "", that is the first that there is of CPU, heap and goroutines.
func (s *Store) ReadFirst(ctx context.Context, f Filter, only recording.Type) (*profile.Profile, []notice.Warning, error) {
	r, err := s.read(ctx, f, only, 1)
	if err != nil {
		return nil, nil, err
	}
	return slices.Collect(maps.Values(r.Profiles))[0], r.Warnings, nil
}

func (s *Store) read(ctx context.Context, f Filter, only recording.Type, most int) (*recording.Recording, error) {
	if only == recording.Block || only == recording.Mutex {
		return nil, fmt.Errorf("%s: a store has no %s profiles; give -type cpu, heap or goroutine", s.name, only)
	}
	r := &recording.Recording{
		Kind: recording.Service, Averaged: true, Command: []string{s.name}, Profiles: map[recording.Type]*profile.Profile{},
	}
	var all contents
	for kind := snapshot.CPU; kind < snapshot.Kinds && len(r.Profiles) < most; kind++ {
		if only != "" && only != typeOf(kind) {
			continue
		}
		stretches, err := s.combine(ctx, f, kind, r)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		all = append(all, stretches...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s: %w", s.name, s.whyNone(ctx, f, only))
	}
	if services := all.services(); len(services) > 1 {
		r.Warn("several-services", "%d services are added up (%s); choose one with -service", len(services), listed(services))
	}
	if err := s.warnIfShort(ctx, f, all, r); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	if keys := partlyStored(r.Profiles); len(keys) > 0 {
		r.Warn("labels-held-back",
			"on some samples, the labels %s have the value %s, so a filter on them counts too little; watch -keep-label stores every value",
			listed(keys), withheld)
	}
	for _, warning := range s.source.Warnings() {
		r.Warn("store-damaged", "%s", warning)
	}
	_, r.Time = all.times()
	return r, nil
}

// warnIfShort warns of a range that is so short that some instances had no turn in it.
func (s *Store) warnIfShort(ctx context.Context, f Filter, chosen contents, r *recording.Recording) error {
	first, last := chosen.times()
	round := chosen.longestSpan() * 3 / 2 // scrapes come unevenly
	if last.Sub(first) >= round || f.From.IsZero() && f.To.IsZero() {
		return nil
	}
	f.From, f.To = last.Add(-round), first.Add(round)
	for kind := range snapshot.Kinds {
		if r.Profiles[typeOf(kind)] == nil {
			continue
		}
		near, err := s.source.Stretches(ctx, f, kind)
		if err != nil {
			return err
		}
		if all := append(contents(near), chosen...).instances(); all > chosen.instances() {
			r.Warn("short-range", "only %d of the %d instances of about that time have a snapshot in the range, and the others are left out; choose %v or more",
				chosen.instances(), all, (round + time.Second).Truncate(time.Second))
			break
		}
	}
	return nil
}

// combine adds the profile of a kind to r, if there is one.
func (s *Store) combine(ctx context.Context, f Filter, kind snapshot.Kind, r *recording.Recording) (contents, error) {
	// The weights are of the snapshots that a first pass found. If the second finds others,
	// since some have expired, arrived late or proved damaged, both are done again.
	const tries = 3

	for try := 1; ; try++ {
		stretches, err := s.source.Stretches(ctx, f, kind)
		if err != nil || len(stretches) == 0 {
			return nil, err
		}
		c := contents(stretches)
		parts := c.parts()
		var until map[uint64]time.Time
		if kind == snapshot.Heap { // a process takes one CPU profile at a time, so two watchers never see the same samples
			until = c.countedUntil()
		}
		weights, counted := map[uint64]snapshot.Weight{}, 0.0
		for _, stretch := range c {
			weights[stretch.ID] = snapshot.Weight{
				Last: stretch.Last, PerNanos: parts[stretch.ID] / float64(stretch.Spans), CountedUntil: until[stretch.ID],
			}
			counted += stretch.Counted
		}
		if counted >= math.MaxInt64 {
			return nil, fmt.Errorf("the sum of the %v profiles is too large to count; choose a shorter range", kind)
		}
		totals := snapshot.NewTotals(kind)
		count, err := s.source.Sum(ctx, f, weights, totals)
		if err != nil {
			return nil, err
		}
		if count != c.snapshots() {
			if try < tries {
				continue
			}
			r.Warn("store-changing",
				"the range kept changing while it was read (%d snapshots, then %d), so means are off by as much; try again",
				c.snapshots(), count)
		}
		p := totals.Profile()
		c.describe(p)
		p.DurationNanos -= int64(totals.Repeated)
		r.Profiles[typeOf(kind)] = p
		if kind == snapshot.Heap {
			r.Memory = c.meanMemory(parts)
		}
		return c, nil
	}
}

// describe fills in the header of the stretches' profile. Its duration is
// the sum over all instances, as it is for files that pprof merges.
func (c contents) describe(p *profile.Profile) {
	for _, stretch := range c {
		p.Period = max(p.Period, stretch.Period)
		p.DurationNanos += min(int64(stretch.Windows), math.MaxInt64-p.DurationNanos)
	}
	first, _ := c.times()
	p.TimeNanos, p.Comments = first.UnixNano(), []string{c.String()}
}

// meanMemory is nil unless every stretch has one. What is outside Go counts only if it is known of all.
func (c contents) meanMemory(parts map[uint64]float64) *memory.Breakdown {
	var mean memory.Breakdown
	fields := snapshot.MemoryParts(&mean)
	rss := len(fields) - 1
	if slices.ContainsFunc(c, func(s snapshot.Stretch) bool { return s.MemorySpans == 0 }) {
		return nil
	}
	for i, field := range fields {
		var sum float64
		for _, stretch := range c {
			sum += stretch.Memory[i] / float64(stretch.MemorySpans) * parts[stretch.ID]
		}
		*field = int64(math.Round(sum))
	}
	mean.RSS = mean.Total()
	if slices.ContainsFunc(c, func(s snapshot.Stretch) bool { return s.Memory[rss] == 0 }) {
		mean.Outside, mean.RSS = 0, 0
	}
	return &mean
}
