package ab

import (
	"context"
	"testing"
	"time"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/usage"
)

// A scripted program takes the given seconds for the runs of each side, and is compared as a quick Executable is.
type scripted [2][]time.Duration

func (s *scripted) start(ctx context.Context, c *comparison) (schedule, error) {
	schedule := newProcessSchedule(c, s, &Trial{Name: "program"})
	err := schedule.begin(ctx, 0)
	schedule.quick, schedule.firstLook, schedule.beforeBudget = true, 3, 3
	return schedule, err
}

func (*scripted) beforeBlock(context.Context, int) (time.Duration, error) { return 0, nil }

func (s *scripted) launch(_ context.Context, side int, _ bool) (*process, error) {
	taken := s[side][0] * time.Second
	s[side] = s[side][1:]
	return &process{Usage: usage.Usage{Wall: taken, CPU: taken}}, nil
}

func TestOnlyALargeGainOrALossIsRunBeyondTheBudget(t *testing.T) {
	old := []time.Duration{44, 31, 52, 45, 42, 46}
	for verdict, runs := range map[compare.Verdict][]time.Duration{
		compare.Better: {13, 17, 10, 13, 12, 14},
		compare.Worse:  {130, 170, 100, 130, 120, 140},
		compare.Unsure: {40, 36, 41},
	} {
		variants := []*Variant{{Name: "old"}, {Name: "new"}}
		for _, v := range variants {
			t.Cleanup(v.Close)
		}
		result, err := Compare(t.Context(), &scripted{old, runs}, variants, Options{Budget: 1}, notice.Quiet())
		if err != nil {
			t.Fatal(err)
		}
		row := result.Rows[0]
		if row.Verdict != verdict || (row.New.Runs > 3) != (verdict != compare.Unsure) {
			t.Errorf("%v: got %s after %d runs", runs, row.Verdict, row.New.Runs)
		}
	}
}
