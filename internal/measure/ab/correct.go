package ab

import (
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

// throughput is the unit that b.SetBytes adds.
const throughput = "MB/s"

// slice is about as much work as the scheduler lets through uncut.
const slice = float64(2 * time.Millisecond)

// correct takes the known stalls out of the runs of one process, and gives each its CPU time for an
// iteration, over all threads. It returns the part of a run that this CPU time surely describes.
//
// The kernel's figures are of a whole run, with the set-up and the collections that the timer leaves out.
func (p pace) correct(runs []capture.Timing, plan plan) (surePart float64) {
	untimed := math.Inf(1) // in the run where the least else got in between
	for _, run := range runs {
		if run.CPU == 0 || run.NsPerOp <= 0 {
			return 0
		}
		untimed = min(untimed, float64(run.Wall)-timedPart(run))
	}
	for i, run := range runs {
		// Set-up that is long is stalled as much as the rest.
		share, busy := timedPart(run)/float64(run.Wall), float64(run.Wall-run.Stalled)
		elapsed, cpu := share*busy, share*float64(run.CPU)
		if untimed < slice && plan.duration == 0 {
			elapsed = min(max(busy-untimed, elapsed/2), timedPart(run))
			cpu = float64(run.CPU) - untimed*min(max(float64(run.CPU)/busy, 1), 2)
		} else if plan.duration == 0 {
			cpu = min(cpu, float64(run.CPU-untimedPart(p.once))) // the benchmark may wait, and its set-up not
		}
		sure := min(share, cpu/float64(run.CPU))
		if plan.duration > 0 { // the untimed part is mostly the same work, in the runs that found the count
			sure *= 2
		}
		surePart = max(surePart, sure)
		if run.HasStalls {
			runs[i].ScaleTime(elapsed / timedPart(run))
		}
		perOp := max(cpu, float64(run.CPU)/10) / float64(run.Iterations)
		runs[i].Metrics = slices.Insert(runs[i].Metrics, 1, capture.Metric{Value: perOp, Unit: compare.CPU})
	}
	return surePart
}

// hidesStalls reports whether there is no telling how many of the stalls of a process were timed. They
// fall on its work and not on its waiting, so that is where it has a long set-up and also waits.
func hidesStalls(runs []capture.Timing) bool {
	const negligible = 0.02
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run capture.Timing) bool {
		untimed, busy := float64(run.Wall)-timedPart(run), float64(run.Wall-run.Stalled)
		return untimed < slice || min(untimed, busy-float64(run.CPU)) < negligible*busy
	})
}

// countInstructions notes the ratio in each round of a duet, unless set-up has had a part in it.
func (t *Trial) countInstructions(runs [][]capture.Timing) {
	perOp := func(run capture.Timing) float64 {
		if timedPart(run) < 0.98*float64(run.Wall) {
			return 0
		}
		return run.Instructions / float64(run.Iterations)
	}
	for round := range runs[0] {
		if before, after := perOp(runs[0][round]), perOp(runs[1][round]); before > 0 && after > 0 {
			t.instructions = append(t.instructions, after/before)
		}
	}
}
