package recording

import (
	"slices"

	"example.com/hotpath/internal/profile"
)

// The labels that say which benchmark a sample is from. They are prefixed so
// that a label of the program's own cannot pass for one.
const (
	PackageLabel   = "hotpath.package"
	BenchmarkLabel = "hotpath.benchmark"
)

// A Benchmark is the result of a benchmark while its CPU was profiled.
type Benchmark struct {
	Package     string  `json:"package"`
	Name        string  `json:"name"`
	Iterations  int64   `json:"iterations"`
	NsPerOp     float64 `json:"ns_per_op"`
	BytesPerOp  float64 `json:"bytes_per_op"`
	AllocsPerOp float64 `json:"allocs_per_op"`
	// WaitIterations is the count of the separate run that sampled waiting.
	WaitIterations int64 `json:"wait_iterations,omitempty"`
}

// Mark returns p with each sample labelled as the benchmark's.
func (b Benchmark) Mark(p *profile.Profile) *profile.Profile {
	marks := []profile.Label{{Key: PackageLabel, Text: b.Package}, {Key: BenchmarkLabel, Text: b.Name}}
	return p.MapLabels(func(set profile.LabelSet) profile.LabelSet {
		return profile.NewLabelSet(slices.Concat(set, marks)...)
	})
}

// Part returns the samples of p that are labelled as the benchmark's.
func (b Benchmark) Part(p *profile.Profile) *profile.Profile {
	marked := make([]bool, len(p.LabelSets))
	for id, set := range p.LabelSets {
		marked[id] = set.Has(BenchmarkLabel, b.Name) && set.Has(PackageLabel, b.Package)
	}
	part := *p
	part.Samples = p.Samples.Filter(func(i int) bool { return marked[p.Samples.Labels(i)] })
	return &part
}

// SetUpLabel marks the samples of a benchmark that were found to be set-up by
// measurement. Most set-up has no label, as the benchmark's source shows it.
func SetUpLabel() profile.Label { return profile.Label{Key: "hotpath.phase", Text: "set-up"} }
