package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/sys/unit"
)

// contents is what a store has of some range.
type contents []snapshot.Stretch

// contents lists the stretches of every kind, and so most of them several times.
func (s *Store) contents(ctx context.Context, f Filter) (all contents, kinds []string, err error) {
	for kind := range snapshot.Kinds {
		stretches, err := s.source.Stretches(ctx, f, kind)
		if err != nil {
			return nil, nil, err
		} else if len(stretches) > 0 {
			all, kinds = append(all, stretches...), append(kinds, kind.String())
		}
	}
	return all, kinds, nil
}

func (c contents) snapshots() (count int) {
	for _, stretch := range c {
		count += stretch.Snapshots
	}
	return count
}

func (c contents) services() []string {
	services := map[string]bool{}
	for _, stretch := range c {
		services[stretch.Service] = true
	}
	return slices.Sorted(maps.Keys(services))
}

// times returns those of the first and the last snapshot.
func (c contents) times() (first, last time.Time) {
	first = slices.MinFunc(c, func(a, b snapshot.Stretch) int { return a.First.Compare(b.First) }).First
	return first, slices.MaxFunc(c, func(a, b snapshot.Stretch) int { return a.Last.Compare(b.Last) }).Last
}

func (c contents) instances() int {
	targets := map[uint64]bool{}
	for _, stretch := range c {
		targets[stretch.Target] = true
	}
	return len(targets)
}

func (c contents) longestSpan() time.Duration {
	return slices.MaxFunc(c, func(a, b snapshot.Stretch) int { return cmp.Compare(a.LongestSpan, b.LongestSpan) }).LongestSpan
}

func (c contents) String() string {
	return fmt.Sprintf("%s of %s of %s, %s", unit.Count(c.snapshots(), "snapshot"),
		unit.Count(c.instances(), "instance"), listed(c.services()), c.period())
}

// period writes times that -from and -to take.
func (c contents) period() string {
	first, last := c.times()
	return "from " + first.Format(time.RFC3339) + " to " + last.Format(time.RFC3339)
}

// listed quotes names, as they may hold anything.
func listed(names []string) string {
	const most = 8

	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}

// whyNone loosens a filter step by step, to find the part that leaves nothing.
func (s *Store) whyNone(ctx context.Context, f Filter, only recording.Type) error {
	steps := []struct {
		filter Filter
		say    func(c contents, kinds []string) string
	}{
		{f, func(_ contents, kinds []string) string {
			return fmt.Sprintf("with a %s profile; -type can be %s", only, strings.Join(kinds, " or "))
		}},
		{Filter{Service: f.Service, Labels: f.Labels}, func(c contents, _ []string) string {
			return "between -from and -to; there are some " + c.period()
		}},
		{Filter{Service: f.Service}, func(contents, []string) string { return "with these labels; check -label, or leave it out" }},
		{Filter{}, func(c contents, _ []string) string {
			return fmt.Sprintf("of the service %q; -service can be %s", f.Service, listed(c.services()))
		}},
	}
	for _, step := range steps {
		if c, kinds, err := s.contents(ctx, step.filter); err != nil {
			return err
		} else if len(c) > 0 {
			return fmt.Errorf("there are %w %s", ErrNoSnapshots, step.say(c, kinds))
		}
	}
	if warnings := s.source.Warnings(); len(warnings) > 0 {
		return fmt.Errorf("there are %w that can be read: %s", ErrNoSnapshots, warnings[0])
	}
	return fmt.Errorf("there are %w yet; hotpath watch takes them", ErrNoSnapshots)
}
