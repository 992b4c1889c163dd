package capture

import (
	"context"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

// markSetUp labels the set-up that a benchmark's source cannot reveal: work on
// other goroutines, and in stacks so deep that they lost their roots. It runs the
// benchmark for one iteration. Work that is then hardly any less is set-up.
func (b TestBinary) markSetUp(ctx context.Context, benchmark *Benchmark) {
	// Set-up runs again in each of the few rounds that find the number of iterations.
	const mostRounds, enoughIterations = 12, 50
	cpu, heap := detachedWork(benchmark.CPU, "cpu"), detachedWork(benchmark.Heap, "alloc_space")
	if benchmark.Iterations < enoughIterations || !cpu.isSubstantial() && !heap.isSubstantial() {
		return
	}
	once, err := b.profile(ctx, benchmark.Name, "1x")
	if err != nil {
		return // all then counts as work, as it does with too few iterations to tell
	}
	setUp := func(full, once work, noise int64) (isSetUp func(sample int) bool, sum int64) {
		fixed := map[string]bool{}
		for entry, amount := range full.byEntry {
			if base := once.byEntry[entry]; base > noise && amount <= mostRounds*base {
				fixed[entry], sum = true, sum+amount
			}
		}
		return func(sample int) bool { return fixed[full.entries[sample]] }, sum
	}
	inCPU, setUpTime := setUp(cpu, detachedWork(once.CPU, "cpu"), benchmark.CPU.Period)
	inHeap, setUpBytes := setUp(heap, detachedWork(once.Heap, "alloc_space"), 4*heapSampleBytes)

	// The same goroutines may serve both. What is left must explain the result.
	iterations := float64(benchmark.Iterations)
	if float64(cpu.total-setUpTime) >= iterations*benchmark.NsPerOp/4 && float64(heap.total-setUpBytes) >= iterations*benchmark.BytesPerOp/2 {
		benchmark.CPU = benchmark.CPU.WithLabel(recording.SetUpLabel(), inCPU)
		benchmark.Heap = benchmark.Heap.WithLabel(recording.SetUpLabel(), inHeap)
	}
}

// A work is the samples of a profile that do not lead back to the benchmark.
type work struct {
	entries []string // by sample: the outermost function that says what it is for, or ""
	byEntry map[string]int64
	total   int64 // of the whole profile
}

func detachedWork(p *profile.Profile, sampleType string) work {
	w := work{entries: make([]string, p.Samples.Len()), byEntry: map[string]int64{}}
	t := p.TypeIndex(sampleType)
	if t < 0 {
		return w
	}
	for i := range w.entries {
		w.total += p.Samples.Value(i, t)
		if w.entries[i] = entryOf(p, p.Samples.Stack(i, nil)); w.entries[i] != "" {
			w.byEntry[w.entries[i]] += p.Samples.Value(i, t)
		}
	}
	return w
}

func entryOf(p *profile.Profile, stack []profile.LocationID) (entry string) {
	for _, id := range stack {
		for _, line := range p.Locations[id].Lines {
			switch name := p.Functions[line.Function].Name; {
			case name == "testing.(*B).runN", name == "runtime.main", name == "runtime/pprof.profileWriter":
				return ""
			case !strings.HasPrefix(name, "runtime.") && !strings.HasPrefix(name, "sync.") && !strings.Contains(name, "/errgroup."):
				entry = name
			}
		}
	}
	return entry
}

func (w work) isSubstantial() bool {
	var sum int64
	for _, amount := range w.byEntry {
		sum += amount
	}
	return sum > w.total/20
}
