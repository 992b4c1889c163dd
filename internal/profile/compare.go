package profile

import (
	"fmt"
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
	}
	normalized := *p
	normalized.Samples = p.Samples.MapValues(func(t int, v int64) int64 { return scale(v, ratios[t]) })
	return &normalized, nil
}
