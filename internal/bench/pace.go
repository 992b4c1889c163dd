package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/capture"
	"example.com/hotpath/internal/compare"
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
	if found.perOp < float64(longRun/2) {
		// A slow first iteration is either the rule, or set-up that the timer includes.
		trial := min(max(shortRun, 4*time.Duration(found.perOp)), longRun)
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
	n, first, total := float64(several.Iterations), timedPart(once), timedPart(several)
	p.perOp = total / n
	if oneTime := first - p.perOp; oneTime > 2*p.perOp && n > 1 {
		const dilution = 50 // a one-time cost is then 2% of a run
		p.perOp = max(p.perOp/2, (total-first)/(n-1))
		p.duration = max(p.duration, time.Duration(dilution*oneTime))
	}
	// Each run begins with set-up and a collection. Beside those a longer run costs
	// little, and with a large heap only a longer one has its share of collections.
	p.duration = min(max(p.duration, 4*(once.Wall-time.Duration(first))), longRun)
}

// amortised returns the part of a count, in a run of n iterations, that is spent only once.
func (p pace) amortised(unit string, value float64, n int64) float64 {
	for _, m := range p.once.Metrics {
		if m.Unit == unit && n > 1 {
			return max(0, m.Value-value) / float64(n-1)
		}
	}
	return 0
}

// A plan says how to run one side in the rounds of a block.
type plan struct {
	iterations            int64
	duration              time.Duration // if not 0, the testing package finds the iterations
	length                time.Duration // of a run, roughly
	warmUps, fewestRounds int
}

// plans returns a plan for each side. They get the same number of iterations where
// that is bearable, so that what depends on it cancels out. The stretch varies from
// block to block, or each run would hold the same number of collections.
func plans(sides []*side, stretch float64) []plan {
	const bearable = 4
	var duration time.Duration
	fastest, slowest := math.Inf(1), 0.0
	for _, s := range sides {
		duration, fastest, slowest = max(duration, s.duration), min(fastest, s.perOp), max(slowest, s.perOp)
	}
	var list []plan
	for _, s := range sides {
		perOp, target := s.perOp, stretch*float64(s.duration)
		if slowest < bearable*fastest {
			perOp, target = math.Sqrt(fastest*slowest), stretch*float64(duration)
		}
		p := plan{iterations: int64(min(max(target/perOp, 1), 1e9)), fewestRounds: 1}
		// A new process is slow until it has touched its heap, and may fill a cache on
		// first use. Three rounds can show that a count is steady.
		if p.length = time.Duration(float64(p.iterations) * s.perOp); p.length < 3*shortRun {
			p.warmUps, p.fewestRounds = 2, 3
		} else if p.length < longRun/4 {
			p.warmUps, p.fewestRounds = 1, 3
		}
		// RunParallel hands out work in lots that it sizes from the run before. With
		// a fixed count there is none, and the handing out would be what is measured.
		if s.runsParallel && fastest < float64(time.Microsecond) {
			p.duration = time.Duration(target)
		}
		list = append(list, p)
	}
	return list
}

func (p plan) benchtime() string {
	if p.duration > 0 {
		return p.duration.String()
	}
	return fmt.Sprint(p.iterations, "x")
}

// addCPU gives each run of a block its CPU time for an iteration, over all threads. It
// returns the part of a run that this surely describes, as the CPU time is also of what the timer left out.
func (p plan) addCPU(block []capture.Timing) (surePart float64) {
	untimed := math.Inf(1) // in the run where the least else got in between
	for _, t := range block {
		if t.CPU == 0 || t.NsPerOp <= 0 {
			return 0
		}
		untimed, surePart = min(untimed, float64(t.Wall)-timedPart(t)), max(surePart, timedPart(t)/float64(t.Wall))
	}
	for i, t := range block {
		cpu := max(0, float64(t.CPU)-untimed) // which is taken to keep one thread busy
		if p.duration > 0 {                   // which is mostly the same work, in the runs that found the count
			cpu, surePart = float64(t.CPU)*timedPart(t)/float64(t.Wall), max(surePart, 2*timedPart(t)/float64(t.Wall))
		}
		block[i].Metrics = slices.Insert(t.Metrics, 1, capture.Metric{Value: cpu / float64(t.Iterations), Unit: compare.CPU})
	}
	return surePart
}
