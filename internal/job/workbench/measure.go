package workbench

import (
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// An Amount is a cost in the unit of its Measure.
type Amount struct {
	Value  float64 `json:"value"`
	Before float64 `json:"before,omitempty"` // in a comparison
	// Noise is the largest change that sampling alone is likely to make, or 0 if that is not known.
	// It is incomparable if the two parts say nothing of a change.
	Noise float32 `json:"noise,omitempty"`
}

const incomparable = -1

// Size adds up both parts without their signs.
func (a Amount) Size() float64 { return math.Abs(a.Value) + math.Abs(a.Before) }

func (a *Amount) add(other Amount) {
	a.Value, a.Before = a.Value+other.Value, a.Before+other.Before
	a.Noise = float32(math.Hypot(float64(a.Noise), float64(other.Noise)))
	if other.Noise == incomparable {
		a.Noise = incomparable
	}
}

// A Mode says what kind of values a profile has.
type Mode string

// The modes.
const (
	Single     Mode = "single"
	Difference Mode = "difference" // some values are negative
	Comparison Mode = "comparison"
)

// A Measure comes with every answer, and says what its amounts are.
type Measure struct {
	Mode   Mode   `json:"mode"`
	Type   string `json:"type"`
	IsWall bool   `json:"isWall,omitempty"`
	Unit   Unit   `json:"unit"`
	Scale  Scale  `json:"scale"`
	// Total is what percentages are taken of, as in pprof.
	Total    Amount   `json:"total"`
	Whole    Amount   `json:"whole"`            // before the filters
	Kept     Amount   `json:"kept"`             // after them
	Change   *Change  `json:"change,omitempty"` // in a Difference
	Warnings []string `json:"warnings,omitempty"`
}

// A Change is the two parts of a Measure's Whole.
type Change struct {
	Growth    float64 `json:"growth"`
	Shrinkage float64 `json:"shrinkage"` // negative
}

// A Unit is that of the profile.
type Unit struct {
	Name   string  `json:"name"`
	Kind   string  `json:"kind"`             // time, memory, share or other
	Size   float64 `json:"size"`             // in nanoseconds or bytes
	Scaled bool    `json:"scaled,omitempty"` // values are quotients, and have more digits than mean anything
}

func unitOf(name string) Unit {
	if size, ok := unit.Ratio(name, "nanoseconds"); ok {
		return Unit{Name: name, Kind: "time", Size: size}
	} else if size, ok := unit.Ratio(name, "bytes"); ok {
		return Unit{Name: name, Kind: "memory", Size: size}
	}
	return Unit{Name: name, Kind: "other", Size: 1}
}

func (s evaluation) value(weight int64) float64 {
	return float64(weight) / s.weighing.magnified / s.DivideBy
}

func (s evaluation) amount(c calltree.Cost) Amount {
	return Amount{s.value(c.Value), s.value(c.Before), s.noise(c)}
}

// noise is three standard deviations. The count of samples in a cost has a
// Poisson distribution, so its variance is the count itself.
func (s evaluation) noise(c calltree.Cost) float32 {
	if !s.subject.compares {
		return 0
	} else if s.weighing.scale == AsShares {
		return incomparable
	}
	return float32(3 * math.Sqrt(s.value(c.Spread)*s.weighing.coarsest*s.grain/s.DivideBy))
}

func (s evaluation) measure() Measure {
	w, sampleType, kept := s.weighing, s.view.Type(), s.Stacks.Total()
	m := Measure{
		Mode: Single, Type: sampleType.Name, IsWall: s.subject.isWall(sampleType.Name),
		Unit: unitOf(sampleType.Unit), Scale: w.scale,
		Total: s.total,
		Whole: s.amount(calltree.Cost{
			Value: w.after.Value, Before: w.before.Value, Spread: w.after.Spread + w.before.Spread,
		}),
		Kept:     s.amount(kept),
		Warnings: slices.Concat(s.view.Warnings, w.warnings),
	}
	if s.subject.compares {
		m.Mode = Comparison
	} else if w.hasNegatives {
		size := s.value(w.after.Size)
		m.Mode, m.Change = Difference, &Change{(m.Whole.Value + size) / 2, (m.Whole.Value - size) / 2}
	}
	if w.scale == AsShares {
		m.Unit = Unit{Name: "percent", Kind: "share", Size: 1}
	}
	if s.subject.isFolded && s.Granularity == query.Lines {
		m.Warnings = append(m.Warnings, "a function is one row if its source may differ between the two sides, as its lines cannot be matched; "+
			`"hotpath record" keeps the source for that`)
	}
	m.Unit.Scaled = w.scale != AsMeasured
	return m
}

// grain returns the value of one sample, or 0 if there is no sampling or no telling.
func (s *subject) grain(sampleType int) float64 {
	t := s.SampleTypes[sampleType]
	switch {
	case t.Name == "samples":
		return 1
	case strings.HasSuffix(t.Name, "_objects") && s.Period > 1:
		return s.objectsInASample(sampleType, s.TypeIndex(strings.TrimSuffix(t.Name, "objects")+"space"))
	case t.Unit == "count", s.Period <= 1,
		t.Name != s.PeriodType.Name && !strings.HasSuffix(t.Name, "_"+s.PeriodType.Name):
		return 0
	}
	ratio, _ := unit.Ratio(s.PeriodType.Unit, t.Unit)
	return float64(s.Period) * ratio
}

// objectsInASample is a mean over all objects: one sample stands for many that are small, or for few that are large.
func (s *subject) objectsInASample(objects, bytes int) float64 {
	var all, weighted float64
	for i := 0; bytes >= 0 && i < s.Samples.Len(); i++ {
		if count, size := math.Abs(float64(s.Samples.Value(i, objects))), math.Abs(float64(s.Samples.Value(i, bytes))); size > 0 {
			all, weighted = all+count, weighted+count*max(1, float64(s.Period)*count/size)
		}
	}
	return weighted / max(all, 1)
}
