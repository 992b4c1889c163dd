package workbench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// mostExcess is how much more than its operations explain a profile may hold by chance.
const mostExcess = 1.25

// perOperation divides each benchmark's samples by its own count of operations,
// so that the whole is the cost of one operation of each. In a comparison, only
// the benchmarks that both sides ran count.
func (s *subject) perOperation() (factorOf func(profile.LabelSet) float64, warnings []string) {
	type key struct {
		input     *Input
		pkg, name string
	}
	shared, factors := s.sharedBenchmarks(), map[key]float64{}
	for _, one := range s.sides() {
		r := one.input.Recording
		for _, b := range r.Benchmarks {
			if !shared[s.benchmarkKey(b)] {
				warnings = append(warnings, fmt.Sprintf("%s is only in %s, and is left out", b.Name, one.input.Name))
				continue
			}
			count, excess, mayLackRound := operations(r, b)
			// Once set-up is ruled out, work beyond the count is that of a round which testing does not report.
			if more := cmp.Or(excessInHeap(r, b, count), excess); mayLackRound && one.input.isSetUpMarked && more > mostExcess {
				count, excess = count*more, excess/more
			}
			switch recording.Type(s.kind) {
			case recording.Heap:
				excess = excessBytes(withoutSetUp(b.Part(one.Profile)), count*b.BytesPerOp)
			case recording.Block, recording.Mutex:
				count, excess = float64(cmp.Or(b.WaitIterations, b.Iterations)), 0
			}
			if count > 0 {
				factors[key{one.input, b.Package, b.Name}] = 1 / count
			}
			if excess > mostExcess {
				warnings = append(warnings, fmt.Sprintf(
					"in %s, the profile of %s holds %.1f times the work of its operations, from finding b.N or from set-up that was not recognised; "+
						"its costs per operation are that much too high", one.input.Name, b.Name, excess))
			}
		}
	}
	return func(set profile.LabelSet) float64 {
		if slices.Contains(set, recording.SetUpLabel()) {
			return 0 // it does not repeat, so it would seem to shrink whenever the operations get faster
		}
		return factors[key{
			s.sideOf(set).input, labelText(set, recording.PackageLabel), labelText(set, recording.BenchmarkLabel),
		}]
	}, warnings
}

// markSetUp returns the inputs with their benchmarks' set-up labelled, as far as the source tells it.
// That is done for all or for none, or the sides would differ by it. An input may be nil.
func markSetUp(options Options, inputs ...*Input) []*Input {
	marked := slices.Clone(inputs)
	for i, in := range inputs {
		if in == nil {
			continue
		}
		if in.Recording == nil || len(in.Recording.Benchmarks) == 0 {
			return inputs
		}
		r := attribute.MarkSetUp(in.Recording, srcfile.Options{SearchPath: options.SourcePath, TrimPath: options.TrimPath})
		if r == nil {
			return inputs
		}
		marked[i] = &Input{Name: in.Name, Recording: r, Warnings: in.Warnings, isSetUpMarked: true}
		for _, p := range in.Profiles {
			marked[i].Profiles = append(marked[i].Profiles, Profile{
				p.Kind, cmp.Or(r.Profiles[recording.Type(p.Kind)], p.Profile),
			})
		}
	}
	return marked
}

func withoutSetUp(p *profile.Profile) *profile.Profile {
	rest := *p
	rest.Samples = p.Samples.Filter(func(i int) bool {
		return !slices.Contains(p.LabelSets[p.Samples.Labels(i)], recording.SetUpLabel())
	})
	return &rest
}

func labelText(set profile.LabelSet, key string) string {
	if i := slices.IndexFunc(set, func(l profile.Label) bool { return l.Key == key }); i >= 0 {
		return set[i].Text
	}
	return ""
}

// sharedBenchmarks returns the keys of those that every side ran.
func (s *subject) sharedBenchmarks() map[string]bool {
	var shared map[string]bool
	for _, one := range s.sides() {
		own := map[string]bool{}
		for _, b := range one.input.Recording.Benchmarks {
			if key := s.benchmarkKey(b); shared == nil || shared[key] {
				own[key] = true
			}
		}
		shared = own
	}
	return shared
}

// benchmarkKey lets a package be compared with a copy of it under another name.
func (s *subject) benchmarkKey(b recording.Benchmark) string {
	if slices.ContainsFunc(s.sides(), func(one side) bool { return len(one.input.Recording.Packages) > 1 }) {
		return b.Package + " " + b.Name
	}
	return b.Name
}

// operations returns how many a benchmark's CPU and heap profiles cover, and the
// CPU time of its own goroutine against what those account for.
//
// With b.Loop, the count is the one reported. With b.N, testing first tries 1
// iteration, then 100, and so on, which can take nearly as long as the last round.
// If it needed a further round, only the excess shows that.
func operations(r *recording.Recording, b recording.Benchmark) (count, excess float64, mayLackRound bool) {
	count = float64(b.Iterations)
	cpu := r.Profiles[recording.CPU]
	if cpu == nil || cpu.TypeIndex("cpu") < 0 {
		return count, 0, false
	}
	cpu = withoutSetUp(b.Part(cpu))
	byRoot := map[string]float64{}
	var stack []profile.LocationID
	for i := range cpu.Samples.Len() {
		if stack = cpu.Samples.Stack(i, stack); len(stack) > 0 {
			if lines := cpu.Locations[stack[len(stack)-1]].Lines; len(lines) > 0 {
				byRoot[cpu.Functions[lines[len(lines)-1].Function].Name] += float64(cpu.Samples.Value(i, cpu.TypeIndex("cpu")))
			}
		}
	}
	inRounds, inFirst := byRoot["testing.(*B).launch"], byRoot["testing.(*B).run1.func1"]
	if inRounds > 0 || byRoot["testing.(*B).RunParallel.func1"] > 0 {
		isFixed := slices.ContainsFunc(r.Command, func(word string) bool {
			return strings.HasPrefix(word, "-benchtime=") && strings.HasSuffix(word, "x")
		})
		for round := 1.0; round < float64(b.Iterations) && (round == 1 || !isFixed); round *= 100 {
			count += round
		}
		mayLackRound = !isFixed
	}
	const enoughSamples = 20
	if own := inRounds + inFirst; own >= enoughSamples*float64(cpu.Period) && b.NsPerOp > 0 {
		excess = own / (count * b.NsPerOp)
	}
	return count, excess, mayLackRound
}

// excessInHeap is the excessBytes of a benchmark. It is the better measure, as B/op does not vary with the machine's load.
func excessInHeap(r *recording.Recording, b recording.Benchmark, count float64) float64 {
	const leastBytesPerOp = 8 // testing rounds it down
	heap := r.Profiles[recording.Heap]
	if heap == nil || b.BytesPerOp < leastBytesPerOp {
		return 0
	}
	return excessBytes(withoutSetUp(b.Part(heap)), count*b.BytesPerOp)
}

// excessBytes returns the bytes in a heap profile against those expected, or 0 if they are too few to judge.
func excessBytes(heap *profile.Profile, expected float64) float64 {
	const enoughSamples = 200
	if expected < enoughSamples*float64(max(1, heap.Period)) {
		return 0
	}
	return float64(heap.Total("alloc_space")) / expected
}
