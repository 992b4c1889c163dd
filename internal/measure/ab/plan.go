package ab

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/capture"
)

// A plan says how to run one side in the rounds of a block.
type plan struct {
	iterations int64
	duration   time.Duration // if not 0, the testing package finds the iterations
	length     time.Duration // of a run, roughly
	warmUps    int
}

// plans returns a plan for each side. They get the same number of iterations where
// that is bearable, so that what depends on it cancels out. The stretch varies from
// block to block, or each run would hold the same number of collections.
func plans(sides []*side, stretch float64) []plan {
	const bearable = 4
	var duration time.Duration
	fastest, slowest, slowdown := math.Inf(1), 0.0, 1.0
	for _, s := range sides {
		slowdown = max(slowdown, s.slowdown)
		duration, fastest, slowest = max(duration, s.duration), min(fastest, s.perOp), max(slowest, s.perOp)
	}
	stretch = min(stretch, bearable*stretch/slowdown)
	var list []plan
	for _, s := range sides {
		perOp, target := s.perOp, stretch*float64(s.duration)
		if slowest < bearable*fastest {
			perOp, target = math.Sqrt(fastest*slowest), stretch*float64(duration)
		}
		p := plan{iterations: int64(min(max(target/perOp, 1), 1e9))}
		// A new process is slow until it has touched its heap, and may fill a cache on
		// first use.
		p.length = time.Duration(float64(p.iterations) * s.perOp * slowdown)
		if p.length < 2*shortRun {
			p.warmUps = 2
		} else if p.length < longRun/4 || slices.ContainsFunc(sides, (*side).hasSlowStart) {
			p.warmUps = 1
		}
		// RunParallel hands out work in lots that it sizes from the run before. With
		// a fixed count there is none, and the handing out would be what is measured.
		if s.runsParallel && !s.once.IsSerial && fastest < float64(time.Microsecond) {
			p.duration = time.Duration(target)
		}
		list = append(list, p)
	}
	return list
}

func (p plan) runs(name string, core int) capture.Runs {
	runs := capture.Runs{Name: name, Benchtime: fmt.Sprint(p.iterations, "x"), WarmUps: p.warmUps, Core: core}
	runs.Spins = core > 0
	if p.duration > 0 {
		runs.Benchtime = p.duration.String()
	}
	return runs
}
