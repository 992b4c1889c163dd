package bench

import (
	"context"
	"fmt"
	"math"
	"time"

	"example.com/hotpath/internal/capture"
)

// A run is timed for shortRun, so that both sides of a round meet the same load,
// and for up to go test's own longRun where a short one would mislead.
const (
	shortRun = 12 * time.Millisecond
	longRun  = time.Second
)

// A pace is what is known of a benchmark's speed before it is measured.
type pace struct {
	once     capture.Result // of a single iteration
	perOp    float64        // in nanoseconds
	duration time.Duration  // for which a run should be timed
	setUp    time.Duration  // what a process takes beside that
}

func (p *program) pace(ctx context.Context, name string) (pace, error) {
	if known, ok := p.paces[name]; ok {
		return known, nil
	}
	binary := p.binary(0)
	first, err := binary.Time(ctx, name, "1x", 1)
	if err != nil {
		return pace{}, err
	}
	found := pace{once: first.Results[0], duration: shortRun}
	found.perOp = max(1, found.once.NsPerOp)
	found.setUp = max(0, first.Usage.Wall-time.Duration(found.perOp))
	if first.Usage.Wall < longRun/2 {
		// A slow first iteration is either the rule, or set-up that the timer includes.
		trial := min(max(shortRun, 4*time.Duration(found.perOp)), longRun)
		second, err := binary.Time(ctx, name, trial.String(), 1)
		if err != nil {
			return pace{}, err
		}
		found.learn(second)
	}
	p.paces[name] = found
	return found, nil
}

// learn takes in a run of several iterations.
func (p *pace) learn(t capture.Timing) {
	n, first := float64(t.Results[0].Iterations), p.perOp
	total := n * t.Results[0].NsPerOp
	if total <= 0 || t.Results[0].NsPerOp*n > float64(t.Usage.Wall) { // the benchmark reports a time of its own making
		total = float64(t.Usage.Wall)
	}
	p.perOp = total / n
	if oneTime := first - p.perOp; oneTime > 2*p.perOp && n > 1 {
		const dilution = 25 // a one-time cost is then 4% of a run
		p.perOp = max(p.perOp/2, (total-first)/(n-1))
		p.duration = max(p.duration, time.Duration(dilution*oneTime))
	}
	// Beside a costly start, a longer run is nearly free.
	p.duration = min(max(p.duration, p.setUp/2), longRun)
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
	iterations int64
	duration   time.Duration // if not 0, the testing package finds the iterations
	warmUp     bool          // an uncounted run comes first, in the same process
	withCPU    bool
}

// fewIterations is the length of the run whose CPU time is taken for start-up and
// set-up. From two on, every kind of loop does as much besides as in a longer run.
const fewIterations = 2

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
		p := plan{iterations: int64(min(target/perOp, 1e9)), withCPU: s.setUp < 10*shortRun}
		if p.iterations < 2*fewIterations {
			p.iterations = 1
		}
		// A new process is slow until it has touched its heap, and may fill a cache on first use.
		p.warmUp = max(target, perOp) < float64(longRun/4) && s.setUp < longRun/4
		// RunParallel hands out work in lots that it sizes from the run before. With
		// a fixed count there is none, and the handing out would be what is measured.
		if s.runsParallel && fastest < float64(time.Microsecond) {
			p.duration = time.Duration(target)
		}
		list = append(list, p)
	}
	return list
}

func (p plan) count() int {
	if p.warmUp {
		return 2
	}
	return 1
}

func (p plan) run(ctx context.Context, binary capture.TestBinary, name string) (capture.Timing, error) {
	if p.duration > 0 {
		return binary.Time(ctx, name, p.duration.String(), p.count())
	}
	return binary.Time(ctx, name, fmt.Sprint(p.iterations, "x"), p.count())
}

func (p plan) isCounted() bool { return p.duration == 0 && p.iterations > 1 }

// baseline runs what a run of the plan does apart from its iterations.
func (p plan) baseline(ctx context.Context, binary capture.TestBinary, name string) (capture.Timing, error) {
	if !p.isCounted() {
		return binary.Idle(ctx)
	}
	p.iterations = fewIterations
	return p.run(ctx, binary, name)
}

// cpuPerOp returns the CPU time of an iteration, over all threads, and the part of
// the process's further time that the timer saw. Only whole processes can be measured.
func (p plan) cpuPerOp(t, baseline capture.Timing) (nanoseconds, timedPart float64) {
	var timed, iterations float64
	for _, r := range t.Results {
		timed, iterations = timed+float64(r.Iterations)*r.NsPerOp, iterations+float64(r.Iterations)
	}
	cpu, wall := max(0, float64(t.Usage.CPU-baseline.Usage.CPU)), max(timed, float64(t.Usage.Wall-baseline.Usage.Wall), 1)
	switch {
	case p.duration > 0: // the runs that found the count were not reported, but were of the same work
		return cpu / wall * timed / iterations, min(1, 2*timed/wall)
	case p.isCounted():
		iterations -= float64(fewIterations * len(t.Results))
	}
	return cpu / max(1, iterations), timed / wall
}
