package ab

import (
	"cmp"
	"context"
	"time"

	"example.com/hotpath/internal/measure/capture"
)

// A run is timed for shortRun, so that both sides of a round meet the same load,
// and for up to go test's own longRun where a short one would mislead.
const (
	shortRun = 8 * time.Millisecond
	longRun  = time.Second
)

// A pace is what is known of a benchmark's speed before it is measured.
type pace struct {
	once     capture.Result // of a single iteration
	perOp    float64        // in nanoseconds
	duration time.Duration  // for which a run should be timed
	slowdown float64        // if not 0, a run takes this many times as long as it is timed
	threads  float64        // how many are busy between the runs
}

func (p *program) pace(ctx context.Context, name string) (pace, error) {
	if known, ok := p.paces[name]; ok {
		return known, nil
	}
	once, err := p.runWarm(ctx, name, "1x")
	if err != nil {
		return pace{}, err
	}
	found := pace{once: once.Result, perOp: timedPart(once), duration: shortRun}
	found.threads = min(max((float64(once.CPU)-found.perOp)/max(1, float64(once.Wall)-found.perOp), 1), 2)
	if found.perOp < float64(longRun/2) {
		// A slow first iteration is either the rule, or set-up that the timer includes.
		trial := min(max(shortRun/4, 4*time.Duration(found.perOp)), longRun)
		several, err := p.runWarm(ctx, name, trial.String())
		if err != nil {
			return pace{}, err
		}
		found.learn(once, several)
	}
	p.paces[name] = found
	return found, nil
}

// runWarm returns the fastest of the few runs that it has time for.
func (p *program) runWarm(ctx context.Context, name, benchtime string) (best capture.Timing, err error) {
	runner := p.binary(0).Runner(name, benchtime, 0)
	for run, start := 0, time.Now(); run < 3 && time.Since(start) < longRun/4 && err == nil; run++ {
		var t capture.Timing
		if t, err = runner.Run(ctx); run == 0 || t.NsPerOp <= best.NsPerOp {
			best = t
		}
	}
	return best, cmp.Or(err, runner.Close())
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

func (p *pace) learn(once, several capture.Timing) {
	const dilution = 50 // a one-time cost is then 2% of a run
	n, first, total := float64(several.Iterations), timedPart(once), timedPart(several)
	p.perOp = total / n
	if oneTime := first - p.perOp; oneTime > 2*p.perOp && n > 1 {
		p.perOp = max(p.perOp/2, (total-first)/(n-1))
		p.duration = max(p.duration, time.Duration(dilution*oneTime))
	}
	// Each run begins with set-up and a collection. Beside those a longer run costs
	// little, and with a large heap only a longer one has its share of collections.
	p.duration = min(max(p.duration, 4*(once.Wall-time.Duration(first))), longRun)
	// Bytes that are allocated once must vanish among the iterations too.
	if extra := once.BytesPerOp - several.BytesPerOp; n > 1 && extra > 0 {
		lasting := several.BytesPerOp - extra/(n-1)
		p.duration = max(p.duration, time.Duration(min(p.perOp*extra/max(1, lasting/dilution), float64(longRun/8))))
	}
	// An iteration that stops the timer takes longer than it shows.
	const mostTrials, bearable = 8, 10
	if slowdown := float64(several.Wall-mostTrials*once.Wall) / total; slowdown > bearable {
		p.slowdown = slowdown / 2 // the trials that found the count were about half of it
	}
}

// amortised returns the part of a count, in a run of n iterations, that is spent only once.
func (p pace) amortised(unit string, value float64, n int64) float64 {
	if once, ok := valueOf(p.once, unit); ok && n > 1 {
		return max(0, once-value) / float64(n-1)
	}
	return 0
}
