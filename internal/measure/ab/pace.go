package ab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

// Alternating runs are timed for shortRun, so that both sides of a round meet the same load, and a duet's for
// several of the scheduler's slices. Either takes up to go test's own longRun where a short one would mislead.
const (
	shortRun = 8 * time.Millisecond
	duetRun  = 25 * time.Millisecond
	longRun  = time.Second
)

// A pace is what is known of a benchmark's speed before it is measured.
type pace struct {
	surveyed   []capture.Timing // runs of a single iteration
	once       capture.Timing   // the fastest of those
	perOp      float64          // in nanoseconds; 0 until there has been a longer run, or no need for one
	bytesPerOp float64
	duration   time.Duration // for which a run should be timed
	slowdown   float64       // if not 0, a run takes this many times as long as it is timed
}

type paceKey struct {
	name      string
	onOneCore bool
}

// survey returns a few runs of a single iteration. It takes two to tell a slow benchmark from a slow first use.
func (p *program) survey(ctx context.Context, name string, onOneCore bool) (_ []capture.Timing, err error) {
	key := paceKey{name, onOneCore}
	found, isKnown := p.paces[key]
	if !isKnown {
		if found.surveyed, err = p.runWarm(ctx, key, "1x", 2); err != nil {
			return nil, err
		}
		found.once = fastest(found.surveyed)
		p.paces[key] = found
	}
	return found.surveyed, nil
}

// allowsDuet goes by a survey, and by the source.
func (p *program) allowsDuet(name string, surveyed []capture.Timing) bool {
	isSerial := slices.ContainsFunc(surveyed, func(run capture.Timing) bool { return run.IsSerial })
	if !isSerial || !capture.CanKeepToCore(p.toolchain) || mayReportTimes(surveyed) {
		return false
	}
	if p.unfitForDuet == nil {
		p.unfitForDuet = unfitForDuet(p.sources.OwnSyntax(""))
	}
	function, _, _ := strings.Cut(name, "/")
	return !p.unfitForDuet[function]
}

// mayReportTimes reports whether a benchmark has a figure of its own that the last two
// runs do not agree on. That may be a time, which a duet would stretch.
func mayReportTimes(runs []capture.Timing) bool {
	last := len(runs) - 1
	return last >= 0 && slices.ContainsFunc(runs[last].Metrics, func(m capture.Metric) bool {
		isOwn := !slices.Contains([]string{compare.Time, compare.Bytes, compare.Allocs, throughput}, m.Unit)
		return isOwn && (last == 0 || !slices.Contains(runs[last-1].Metrics, m))
	})
}

// findPaces takes the sides one by one, unless they are to run together anyway.
func (t *Trial) findPaces(ctx context.Context, onOneCore bool) error {
	find := func(s *side) (err error) {
		s.pace, err = s.program.pace(ctx, paceKey{t.Name, onOneCore})
		return s.blame(err)
	}
	if onOneCore {
		return inParallel(t.present(), find)
	}
	for _, s := range t.present() {
		if err := find(s); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) pace(ctx context.Context, key paceKey) (pace, error) {
	if _, err := p.survey(ctx, key.name, key.onOneCore); err != nil {
		return pace{}, err
	}
	found := p.paces[key]
	if found.perOp > 0 {
		return found, nil
	}
	found.perOp, found.bytesPerOp, found.duration = timedPart(found.once), found.once.BytesPerOp, shortRun
	if key.onOneCore {
		if !slices.ContainsFunc(found.surveyed, func(run capture.Timing) bool { return run.HasStalls }) {
			return pace{}, errors.New("the kernel does not say how long a thread has waited")
		}
		found.duration = duetRun
	}
	if found.perOp < float64(longRun/2) {
		// A slow first iteration is either the rule, or set-up that the timer includes.
		trial := min(max(shortRun/4, 4*time.Duration(found.perOp)), longRun)
		runs, err := p.runWarm(ctx, key, trial.String(), 1)
		if err != nil {
			return pace{}, err
		}
		found.learn(found.once, fastest(runs))
	}
	p.paces[key] = found
	return found, nil
}

// runWarm returns the few runs that it has time for. Where their stalls are known, they bound its times.
func (p *program) runWarm(
	ctx context.Context, key paceKey, benchtime string, fewest int,
) (runs []capture.Timing, err error) {
	plan := capture.Runs{Name: key.name, Benchtime: benchtime}
	if key.onOneCore {
		plan.Core = 1
	}
	runner := p.binary(0).Runner(plan)
	for spent := time.Duration(0); err == nil && (len(runs) < fewest || len(runs) < 3 && spent < longRun/4); {
		var run capture.Timing
		if run, err = runner.Run(ctx); run.HasStalls {
			run.Wall -= run.Stalled
			run.NsPerOp = min(run.NsPerOp, float64(run.Wall)/float64(run.Iterations))
		}
		runs, spent = append(runs, run), spent+cmp.Or(run.Wall, time.Duration(timedPart(run)))
	}
	return runs, cmp.Or(err, runner.Close())
}

func fastest(runs []capture.Timing) capture.Timing {
	return slices.MinFunc(runs, func(a, b capture.Timing) int { return cmp.Compare(a.NsPerOp, b.NsPerOp) })
}

// timedPart returns the nanoseconds for which a run was timed. A benchmark may
// report a time of its own making, or none.
func timedPart(t capture.Timing) float64 {
	timed := float64(t.Iterations) * t.NsPerOp
	if t.Wall > 0 && (timed <= 0 || timed > float64(t.Wall)) {
		return float64(t.Wall)
	}
	return cmp.Or(max(0, timed), float64(shortRun))
}

// untimedPart returns how long the rest of a run took, but for any waiting, which a busy machine stretches.
func untimedPart(t capture.Timing) time.Duration {
	untimed := max(0, t.Wall-time.Duration(timedPart(t)))
	return min(untimed, cmp.Or(t.CPU, untimed))
}

func (p *pace) learn(once, several capture.Timing) {
	const dilution = 50 // a one-time cost is then 2% of a run
	n, first, total := float64(several.Iterations), timedPart(once), timedPart(several)
	p.perOp, p.bytesPerOp = total/n, several.BytesPerOp
	if oneTime := first - p.perOp; oneTime > 2*p.perOp && n > 1 {
		p.perOp = max(p.perOp/2, (total-first)/(n-1))
	}
	// What happens in one call of a thousand should happen in every run.
	const calls, mostStretch = 1500, 6
	p.duration = min(max(p.duration, time.Duration(calls*p.perOp)), mostStretch*p.duration)
	if oneTime := first - p.perOp; oneTime > 2*p.perOp && n > 1 {
		p.duration = max(p.duration, time.Duration(dilution*oneTime))
	}
	// Iterations may stop the timer, and must still fit a long run.
	timeFor := func(iterations float64) float64 {
		return min(iterations*p.perOp, float64(longRun)*total/max(total, float64(several.Wall-once.Wall)))
	}
	// A run begins just after a collection, with a small heap and stack. A lone iteration would pay for
	// growing them, and always meet the same number of collections.
	if p.collects() {
		const fewest = 12
		p.duration = max(p.duration, time.Duration(timeFor(fewest)))
	}
	// Each run begins with set-up and a collection. Beside those a longer run costs
	// little, and with a large heap only a longer one has its share of collections.
	p.duration = min(max(p.duration, 4*untimedPart(once)), longRun)
	// Bytes that are allocated once must vanish among the iterations too. Each run begins with
	// empty pools, so a slow benchmark that has one needs as long as go test gives it.
	if extra := once.BytesPerOp - several.BytesPerOp; n > 1 && extra > 0 {
		lasting := several.BytesPerOp - extra/(n-1)
		longest := max(timeFor(dilution), float64(longRun/8))
		p.bytesPerOp = max(0, lasting)
		p.duration = max(p.duration, time.Duration(min(p.perOp*extra/max(1, lasting/dilution), longest)))
	}
	// An iteration that stops the timer takes longer than it shows.
	const mostTrials, bearable = 8, 10
	if slowdown := float64(untimedPart(several)-mostTrials*untimedPart(once)) / total; slowdown > bearable {
		p.slowdown = slowdown / 2 // the trials that found the count were about half of it
	}
}

// hasSlowStart reports whether the first iteration of a process takes so much longer that a run would show it.
func (p pace) hasSlowStart() bool {
	length := max(p.perOp, float64(p.duration))
	return len(p.surveyed) > 0 && timedPart(p.surveyed[0])-timedPart(p.once) > compare.Tolerance*length
}

// collects reports whether it makes enough garbage for the collector to matter.
func (p pace) collects() bool {
	const bytesPerNanosecond = 0.02 // five collections a second, of the smallest heap
	return p.bytesPerOp > bytesPerNanosecond*p.perOp
}

// amortised returns the part of a count, in a run of n iterations, that is spent only once.
func (p pace) amortised(unit string, value float64, n int64) float64 {
	if once, ok := valueOf(p.once.Result, unit); ok && n > 1 {
		return max(0, once-value) / float64(n-1)
	}
	return 0
}
