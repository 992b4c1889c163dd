package query

import (
	"errors"

	"example.com/hotpath/internal/profile"
)

// A Sieve is a set of filters, decided for each location and label set but not
// yet applied. It is for a caller that has a faster way to the samples than a
// pass over their stacks.
type Sieve struct {
	// View has no samples. Its locations are as the filters leave them.
	*View
	// Marks has those of each location. If Selects is set, a sample stays only if
	// its stack has a Focused location, a Visible one and no Ignored one.
	Marks   []Marks
	Selects bool
	// Unwanted has the label sets whose samples go. It is nil without a filter of labels.
	Unwanted []bool
}

// Marks says what the filters make of a location.
type Marks uint8

// The marks.
const (
	Focused Marks = 1 << iota
	Ignored
	Visible // it stays in its stacks
)

// decisions is what the filters of a view decided. A table is nil if no filter needed it.
type decisions struct {
	marks    []Marks // by location
	hidden   []bool  // by location
	unwanted []bool  // by label set
}

// CutsStacks reports whether the options change stacks in ways that a Sieve cannot express.
func (o *Options) CutsStacks() bool {
	return o.ShowFrom != "" || o.PruneFrom != "" || o.TagRoot != "" || o.TagLeaf != ""
}

// NewSieve decides the filters that New would apply to p. The options must not cut stacks.
func NewSieve(p *profile.Profile, options Options) (*Sieve, error) {
	tables := *p
	tables.Samples = profile.Samples{}
	sampleType, err := p.SelectType(options.SampleIndex)
	v := &View{Profile: &tables, Options: options, SampleType: sampleType}
	v.findLabelUnits()
	if err := errors.Join(err, v.filterByName(), v.filterByLabel()); err != nil {
		return nil, err
	}
	if options.NoInlines {
		v.removeInlines()
	}

	s := &Sieve{View: v, Marks: v.decided.marks, Unwanted: v.decided.unwanted, Selects: v.decided.marks != nil}
	if !s.Selects {
		s.Marks = make([]Marks, len(p.Locations))
	}
	for id := range s.Marks {
		if v.decided.hidden == nil || !v.decided.hidden[id] {
			s.Marks[id] |= Visible
		}
	}
	return s, nil
}
