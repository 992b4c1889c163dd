package tune

import (
	"context"
	"errors"
	"math"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// predict changes nothing. Only the collector's share of the CPU moves, and it goes with the number of collections.
func (r *Report) predict(ctx context.Context, t target.Target, o Options, reporter notice.Reporter) error {
	r.IsPrediction, t.Bench.MayTrace = true, false
	return t.Open(ctx, reporter, func(data target.Data) error {
		recorded := data.Recording
		if recorded == nil || recorded.Memory == nil || recorded.Profiles[recording.CPU] == nil {
			return errors.New("a prediction takes a service's CPU profile and its memory statistics; " +
				"give its URL or its store, or else the package")
		}
		share, err := r.collectorShare(ctx, recorded)
		if err != nil {
			return err
		}
		h, today := r.heapOf(recorded)
		r.setBound(o.Memory, 0, h.peak(today)) // our cgroup is not the service's
		r.Trials = []*Trial{newTrial(setting{})}
		r.Trials[0].Peak = int64(h.peak(today))
		for _, s := range h.settings(float64(r.Bound), today, r.Trials[0].Peak <= r.Bound, mostSettings) {
			trial := newTrial(s)
			trial.Speedup, trial.Peak = 1/(1-share+share*h.room(today)/h.room(s)), int64(h.peak(s))
			r.Trials = append(r.Trials, trial)
		}
		r.choose(h)
		return nil
	})
}

func (r *Report) collectorShare(ctx context.Context, recorded *recording.Recording) (float64, error) {
	explained, err := explain.Recording(ctx, recorded, explain.Options{NoRules: true})
	if err != nil {
		return 0, err
	}
	for _, w := range explained.Warnings {
		if w.Code == "service-idle" || w.Code == "few-samples" {
			r.Warnings = append(r.Warnings, w)
		}
	}
	return finding.Round(explained.Collector), nil
}

// heapOf also infers the service's GOGC, which it does not report, from how far its heap may grow.
func (r *Report) heapOf(recorded *recording.Recording) (h heap, today setting) {
	const usualBinary = 8 * mebibyte
	m := recorded.Memory
	h = heap{live: float64(m.Live), allocated: math.Inf(1), runtime: float64(m.Runtime + m.Stacks), outside: float64(m.Outside)}
	if m.RSS == 0 {
		h.outside = usualBinary
		r.Warnings.Add("no-rss", "memory outside Go is taken to be 8 MB; if the service uses cgo or maps files, give its -pid")
	}
	goal := float64(recorded.HeapGoal)
	if goal == 0 {
		goal = float64(m.Live+m.Garbage+m.Idle) / slack
	}
	today = setting{percent: 100}
	if ratio := goal / h.goal(today); ratio < 0.8 || ratio > 1.4 {
		for today.percent = 10; h.goal(today) < goal && today.percent < 1e6; {
			today.percent += today.percent / 10
		}
		r.Warnings.Add("inferred-setting", "the heap is paced as if by GOGC=%d, which is taken for today's setting", today.percent)
	}
	return h, today
}
