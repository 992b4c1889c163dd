package workbench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/profile"
)

// A Scale says what values are divided by, so that runs of different lengths compare.
type Scale string

// The scales.
const (
	AsMeasured   Scale = "none"
	PerOperation Scale = "operation"
	PerRequest   Scale = "request"
	PerSecond    Scale = "second"
	SameTotal    Scale = "total" // that of the base, as with pprof's -normalize
	AsShares     Scale = "share" // of each side's total, where no change can be told
)

// scales lists those that fit a sample type, the default first.
func (s *subject) scales(sampleType int) []Scale {
	if saved, isSaved := s.saved[sampleType]; isSaved {
		return []Scale{saved.scale}
	}
	all := func(has func(side) bool) bool {
		return !slices.ContainsFunc(s.sides(), func(one side) bool { return !has(one) })
	}
	var fitting []Scale
	// A file that was saved with -diff_base no longer says how long each side ran.
	if !isGauge(s.SampleTypes[sampleType].Name) && s.compares == (s.before.input != nil) {
		if all(side.hasBenchmarks) && len(s.sharedBenchmarks()) > 0 {
			fitting = append(fitting, PerOperation)
		}
		if all(func(one side) bool { return one.requests(s.kind) > 0 }) {
			fitting = append(fitting, PerRequest)
		}
		if all(func(one side) bool { return one.DurationNanos > 0 }) {
			fitting = append(fitting, PerSecond)
		}
	}
	switch {
	case !s.compares:
		return append([]Scale{AsMeasured}, fitting...)
	case all(side.ranToItsEnd): // a faster program ends sooner, and is as busy in each second
		return slices.Concat([]Scale{AsMeasured}, fitting, []Scale{SameTotal})
	}
	if s.whyIncomparable(sampleType, fitting) != "" {
		fitting = slices.Insert(fitting, 0, AsShares)
	}
	return append(fitting, AsMeasured, SameTotal)
}

// whyIncomparable says why none of some scales is known to hold the work of the two sides equal, or returns "".
func (s *subject) whyIncomparable(sampleType int, scales []Scale) string {
	switch {
	case !s.compares, isGauge(s.SampleTypes[sampleType].Name),
		slices.Contains(scales, PerOperation), slices.Contains(scales, PerRequest):
		return ""
	case s.HasFunction("testing.(*B).runN", "testing.(*B).RunParallel"):
		return "a faster benchmark runs more often in the same time, and these profiles do not say how often, so they cannot tell whether a cost rose or fell. " +
			`Take both with "hotpath record" to compare one operation. If both ran the same -benchtime Nx, compare them as measured`
	case !slices.Contains(scales, PerSecond), s.after.isWindow() && s.before.isWindow():
		return ""
	case math.Abs(s.after.seconds()/s.before.seconds()-1) > 0.05:
		return "the runs differ in length, and the profiles do not say whether that is from more work or from slower work. " +
			"Compare them as measured if each is one whole job, and per second if each is a stretch of work that goes on"
	}
	return ""
}

// isWindow reports whether a profile is a stretch of work that goes on: it is of a server, or was
// stopped after some whole seconds. Stopping takes the profiler up to 0.2 s.
func (one side) isWindow() bool {
	if r := one.input.Recording; r != nil {
		return r.Kind == recording.Service
	}
	whole, rest := math.Modf(one.seconds() + 0.005)
	isTimed := whole >= 1 && rest < 0.25
	return isTimed ||
		one.HasFunction("net/http.(*conn).serve", "net/http.HandlerFunc.", "google.golang.org/grpc.(*Server).")
}

func (s *subject) chooseScale(sampleType int, wanted Scale) (Scale, error) {
	scales := s.scales(sampleType)
	if wanted == "" || slices.Contains(scales, wanted) {
		return cmp.Or(wanted, scales[0]), nil
	}
	return "", fmt.Errorf("%s cannot be scaled by %q here; choose one of %s",
		s.SampleTypes[sampleType].Name, wanted, strings.Trim(fmt.Sprint(scales), "[]"))
}

// isGauge reports whether a sample type measures a moment, and so does not grow with the length of a run.
func isGauge(name string) bool {
	return strings.HasPrefix(name, "inuse_") || strings.HasPrefix(name, "goroutine") || name == "threadcreate"
}

func (one side) hasBenchmarks() bool {
	return one.input.Recording != nil && len(one.input.Recording.Benchmarks) > 0
}

func (one side) ranToItsEnd() bool {
	return one.input.Recording != nil && one.input.Recording.Kind == recording.Program
}

func (one side) requests(kind string) float64 {
	if one.input.Recording == nil {
		return 0
	}
	return one.input.Recording.Requests[recording.Type(kind)]
}

// A Width says whose samples give the frames of a comparison their size.
type Width string

// The widths. The zero value is both.
const (
	WidthAfter  Width = "after"
	WidthBefore Width = "before"
)

// A weighing is a scale, applied to one sample type.
type weighing struct {
	calltree.Weighing
	scale Scale
	// Scaled values are mostly fractions. They are summed as integers, so many times too large.
	magnified    float64
	after        calltree.Cost // the whole profile, less its base
	before       calltree.Cost
	coarsest     float64 // the largest factor, before it is magnified
	hasNegatives bool
	warnings     []string
}

func (s *subject) weigh(sampleType int, scale Scale, width Width) *weighing {
	totals := s.totals[sampleType]()
	w := &weighing{scale: scale, magnified: 1, Weighing: make(calltree.Weighing, len(totals))}
	var factorOf func(profile.LabelSet) float64
	factorOf, w.warnings = s.factors(sampleType, scale)
	if scales := s.scales(sampleType); scales[0] == AsShares {
		// Whoever picks another scale for a program has answered the question. No scale answers it for a benchmark.
		if why := s.whyIncomparable(sampleType, scales); why != "" && (scale == AsShares || s.whyIncomparable(sampleType, nil) != "") {
			w.warnings = append(w.warnings, why)
		}
	}
	var size float64
	for id, set := range s.LabelSets {
		weight := calltree.Weight{Factor: factorOf(set), IsBase: set.IsBase()}
		otherSide := WidthBefore
		if weight.IsBase {
			otherSide = WidthAfter
		}
		weight.NoSize = s.compares && width == otherSide
		w.Weighing[id], size = weight, size+weight.Factor*float64(totals[id].size)
		w.coarsest = max(w.coarsest, weight.Factor*s.savedWeight(sampleType, set))
	}
	if scale != AsMeasured && size > 0 {
		const room = 1 << 52 // what a float64 holds exactly
		w.magnified = math.Exp2(math.Floor(math.Log2(room / size)))
	}

	for id, total := range totals {
		weight := &w.Weighing[id]
		whole, sum := &w.after, total.sum
		if weight.IsBase {
			whole, sum = &w.before, -sum
		}
		if weight.Factor > 0 {
			weight.Coarseness = weight.Factor * s.savedWeight(sampleType, s.LabelSets[id]) / w.coarsest
		}
		weight.Factor *= w.magnified
		w.hasNegatives = w.hasNegatives || sum != total.size
		size := weight.Apply(total.size)
		whole.Add(calltree.Cost{Value: weight.Apply(sum), Size: size, Spread: int64(float64(size) * weight.Coarseness)})
	}
	if scale == AsMeasured && !s.compares {
		w.Weighing = nil
	}
	return w
}

// factors returns what to multiply the samples of each label set by.
func (s *subject) factors(sampleType int, scale Scale) (factorOf func(profile.LabelSet) float64, warnings []string) {
	bySide := func(factor func(side) float64) func(profile.LabelSet) float64 {
		return func(set profile.LabelSet) float64 { return factor(s.sideOf(set)) }
	}
	if saved, isSaved := s.saved[sampleType]; isSaved && scale == saved.scale {
		return func(profile.LabelSet) float64 { return 1 / saved.divisor }, nil
	}
	switch scale {
	case AsShares:
		sizes := map[bool]float64{}
		for id, total := range s.totals[sampleType]() {
			sizes[s.LabelSets[id].IsBase()] += float64(total.size)
		}
		return func(set profile.LabelSet) float64 { return 100 / max(1, sizes[set.IsBase()]) }, nil
	case PerOperation:
		return s.perOperation()
	case PerRequest:
		return bySide(func(one side) float64 { return 1 / one.requests(s.kind) }), nil
	case PerSecond:
		return bySide(func(one side) float64 { return 1e9 / float64(one.DurationNanos) }), nil
	case SameTotal:
		plain := s.weigh(sampleType, AsMeasured, "")
		return func(set profile.LabelSet) float64 {
			if set.IsBase() || plain.after.Size == 0 {
				return 1
			}
			return float64(plain.before.Size) / float64(plain.after.Size)
		}, nil
	}
	return func(profile.LabelSet) float64 { return 1 }, nil
}

func (s *subject) sideOf(set profile.LabelSet) side {
	if set.IsBase() {
		return s.before
	}
	return s.after
}
