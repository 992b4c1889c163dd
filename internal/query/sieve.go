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
	// Marks has those of each location. See Keeps.
	Marks []Marks
	// Unwanted has the label sets whose samples go.
	Unwanted []bool

	required Marks
}

// Marks says what the filters make of a location, or of all in a stack.
type Marks uint8

const (
	focused Marks = 1 << iota
	ignored
	// Visible is the mark of a location that stays in its stacks.
	Visible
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

	s := &Sieve{View: v, Marks: v.decided.marks, Unwanted: v.decided.unwanted, required: focused | Visible}
	if s.Marks == nil {
		s.Marks, s.required = make([]Marks, len(p.Locations)), 0
	}
	for id := range s.Marks {
		if v.decided.hidden == nil || !v.decided.hidden[id] {
			s.Marks[id] |= Visible
		}
	}
	if s.Unwanted == nil {
		s.Unwanted = make([]bool, len(p.LabelSets))
	}
	return s, nil
}

// Keeps reports whether a sample stays, given the union of the marks of its stack.
func (s *Sieve) Keeps(union Marks) bool { return union&(s.required|ignored) == s.required }
