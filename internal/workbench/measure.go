package workbench

import (
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/calltree"
	"example.com/hotpath/internal/unit"
)

// An Amount is a cost in the unit of its Measure.
type Amount struct {
	Value  float64 `json:"value"`
	Before float64 `json:"before,omitempty"` // in a comparison
}

// Size adds up both parts without their signs.
func (a Amount) Size() float64 { return math.Abs(a.Value) + math.Abs(a.Before) }

func (a *Amount) add(other Amount) { a.Value, a.Before = a.Value+other.Value, a.Before+other.Before }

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
	Mode  Mode   `json:"mode"`
	Type  string `json:"type"`
	Unit  Unit   `json:"unit"`
	Scale Scale  `json:"scale"`
	// Total is what percentages are taken of, as in pprof.
	Total Amount `json:"total"`
	Whole Amount `json:"whole"` // before the filters
	Kept  Amount `json:"kept"`  // after them
	// Grain is the most that one sample stands for, if that is known. A cost is
	// uncertain by about the root of its product with this.
	Grain    Amount   `json:"grain"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Unit is that of the profile.
type Unit struct {
	Name string  `json:"name"`
	Kind string  `json:"kind"` // time, memory or other
	Size float64 `json:"size"` // in nanoseconds or bytes
}

func unitOf(name string) Unit {
	for _, base := range []Unit{{"nanoseconds", "time", 1}, {"bytes", "memory", 1}} {
		if size, ok := unit.Ratio(name, base.Name); ok {
			return Unit{name, base.Kind, size}
		}
	}
	return Unit{name, "other", 1}
}

func (s shot) value(weight int64) float64 {
	return float64(weight) / s.weighing.magnified / s.DivideBy
}

func (s shot) amount(c calltree.Cost) Amount { return Amount{s.value(c.Value), s.value(c.Before)} }

func (s shot) measure() Measure {
	w, sampleType, kept := s.weighing, s.view.Type(), s.Stacks.Total()
	m := Measure{
		Mode: Single, Type: sampleType.Name, Unit: unitOf(sampleType.Unit), Scale: w.scale,
		Total:    Amount{s.value(w.after.Size), s.value(w.before.Size)},
		Whole:    Amount{s.value(w.after.Value), s.value(w.before.Value)},
		Kept:     s.amount(kept),
		Warnings: slices.Concat(s.view.Warnings, w.warnings),
	}
	if s.subject.compares {
		m.Mode = Comparison
	} else if w.hasNegatives {
		m.Mode = Difference
	}
	if s.RelativePercentages {
		if m.Total = m.Kept; m.Mode == Difference {
			m.Total.Value = s.value(kept.Size)
		}
	}
	grain := s.subject.grain(s.view.SampleType) / s.DivideBy
	m.Grain = Amount{grain * w.factors.Value, grain * w.factors.Before}
	return m
}

// grain returns the value of one sample, or 0 if there is no sampling or no telling.
func (s *subject) grain(sampleType int) float64 {
	t := s.SampleTypes[sampleType]
	switch {
	case t.Name == "samples":
		return 1
	case t.Unit == "count" || s.Period <= 1 || t.Name != s.PeriodType.Name && !strings.HasSuffix(t.Name, "_"+s.PeriodType.Name):
		return 0
	}
	ratio, _ := unit.Ratio(s.PeriodType.Unit, t.Unit)
	return float64(s.Period) * ratio
}
