package ab

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

// A plan says how to run one side in the rounds of a block.
type plan struct {
	iterations int64
	duration   time.Duration // if not 0, the testing package finds the iterations
	length     time.Duration // of a run, roughly
	warmUps    int
	threads    float64
}

// plans returns a plan for each side. They get the same number of iterations where
// that is bearable, so that what depends on it cancels out. The stretch varies from
// block to block, or each run would hold the same number of collections.
func plans(sides []*side, stretch float64) []plan {
	const bearable = 4
	var duration time.Duration
	fastest, slowest, slowdown, threads := math.Inf(1), 0.0, 1.0, 0.0
	for _, s := range sides {
		slowdown = max(slowdown, s.slowdown)
		threads += s.threads / float64(len(sides)) // one figure, so that its error favours neither side
		duration, fastest, slowest = max(duration, s.duration), min(fastest, s.perOp), max(slowest, s.perOp)
	}
	stretch = min(stretch, bearable*stretch/slowdown)
	var list []plan
	for _, s := range sides {
		perOp, target := s.perOp, stretch*float64(s.duration)
		if slowest < bearable*fastest {
			perOp, target = math.Sqrt(fastest*slowest), stretch*float64(duration)
		}
		p := plan{iterations: int64(min(max(target/perOp, 1), 1e9)), threads: threads}
		// A new process is slow until it has touched its heap, and may fill a cache on
		// first use.
		if p.length = time.Duration(float64(p.iterations) * s.perOp * slowdown); p.length < 3*shortRun {
			p.warmUps = 2
		} else if p.length < longRun/4 {
			p.warmUps = 1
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
		cpu := max(0, float64(t.CPU)-untimed*p.threads)
		if p.duration > 0 { // the untimed part is mostly the same work, in the runs that found the count
			cpu, surePart = float64(t.CPU)*timedPart(t)/float64(t.Wall), max(surePart, 2*timedPart(t)/float64(t.Wall))
		}
		block[i].Metrics = slices.Insert(t.Metrics, 1, capture.Metric{Value: cpu / float64(t.Iterations), Unit: compare.CPU})
	}
	return surePart
}
