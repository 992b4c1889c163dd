package profile

import (
	"fmt"
	"math"
	"slices"
)

// BaseLabel is the key of the label that marks the samples of the base in a
// comparison. Its text is "true". pprof uses the same, so files carry over.
const BaseLabel = "pprof::base"

// IsBase reports whether a sample with these labels is from the base of a comparison.
func (set LabelSet) IsBase() bool { return set.Has(BaseLabel, "true") }

// AsBase returns p with every sample marked as part of the base of a comparison.
func (p *Profile) AsBase() *Profile {
	return p.MapLabels(func(set LabelSet) LabelSet {
		set = set.Without(func(l Label) bool { return l.Key == BaseLabel && !l.Numeric })
		return NewLabelSet(append(slices.Clip(set), Label{Key: BaseLabel, Text: "true"})...)
	})
}

// NormalizedTo returns p scaled so that each sample type has the total that it has in base.
func (p *Profile) NormalizedTo(base *Profile) (*Profile, error) {
	if p.PeriodType != base.PeriodType || !slices.Equal(p.SampleTypes, base.SampleTypes) {
		return nil, fmt.Errorf("cannot normalise: the profile measures %v and its base %v", p.SampleTypes, base.SampleTypes)
	}
	ratios := make([]float64, len(p.SampleTypes))
	for t := range ratios {
		if sum := p.Samples.Sum(t); sum != 0 {
			ratios[t] = float64(base.Samples.Sum(t)) / float64(sum)
		}
		if !Fits(p.Samples.Magnitude(t) * math.Abs(ratios[t])) {
			return nil, Overflow(p.SampleTypes[t], "compare them without -normalize")
		}
	}
	normalized := *p
	normalized.Samples = p.Samples.MapValues(func(t int, v int64) int64 { return scale(v, ratios[t]) })
	return &normalized, nil
}

// A Change is the two parts of a difference. Shrinkage is negative, or zero.
type Change struct {
	Growth, Shrinkage int64
}

// Net returns what is left of the growth.
func (c Change) Net() int64 { return c.Growth + c.Shrinkage }

// Changes adds up the stacks that grew and those that shrank, for each sample type.
func (p *Profile) Changes() ([]Change, error) {
	if slices.ContainsFunc(p.LabelSets, LabelSet.IsBase) { // the two sides have yet to cancel
		var err error
		unmarked := p.MapLabels(func(set LabelSet) LabelSet {
			return set.Without(func(l Label) bool { return l.Key == BaseLabel })
		})
		if p, err = Merge(unmarked); err != nil {
			return nil, err
		}
	}
	changes := make([]Change, len(p.SampleTypes))
	for i := range p.Samples.Len() {
		for t := range changes {
			value := p.Samples.Value(i, t)
			changes[t].Growth += max(value, 0)
			changes[t].Shrinkage += min(value, 0)
		}
	}
	return changes, nil
}
