package profile

import (
	"cmp"
	"iter"
	"slices"
)

// A Label is a fact about a sample: a text, or a number with an optional unit.
type Label struct {
	Key     string
	Text    string
	Number  int64
	Unit    string
	Numeric bool
}

// A LabelSet holds the labels of a sample: texts first, then numbers, each part
// ordered by key. A key may repeat, and its values then keep their order.
type LabelSet []Label

// NewLabelSet puts a copy of labels in order.
func NewLabelSet(labels ...Label) LabelSet {
	set := slices.Clone(labels)
	slices.SortStableFunc(set, compareLabels)
	return set
}

func compareLabels(a, b Label) int {
	switch {
	case a.Numeric == b.Numeric:
		return cmp.Compare(a.Key, b.Key)
	case a.Numeric:
		return 1
	}
	return -1
}

// Groups yields each run of labels that have the same key and kind.
func (set LabelSet) Groups() iter.Seq[LabelSet] {
	return func(yield func(LabelSet) bool) {
		for rest := set; len(rest) > 0; {
			n := 1
			for n < len(rest) && compareLabels(rest[0], rest[n]) == 0 {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Has reports whether the set has a text label with that key and text.
func (set LabelSet) Has(key, text string) bool {
	return slices.Contains(set, Label{Key: key, Text: text})
}

// HasUnits reports whether any label of the set has a unit.
func (set LabelSet) HasUnits() bool {
	return slices.ContainsFunc(set, func(l Label) bool { return l.Unit != "" })
}

// Without returns the set less the labels that drop accepts.
func (set LabelSet) Without(drop func(Label) bool) LabelSet {
	if !slices.ContainsFunc(set, drop) {
		return set
	}
	return slices.DeleteFunc(slices.Clone(set), drop)
}

// MapLabels returns p with each label set replaced by change's result.
// Sets need not stay distinct.
func (p *Profile) MapLabels(change func(LabelSet) LabelSet) *Profile {
	derived := *p
	derived.LabelSets = make([]LabelSet, len(p.LabelSets))
	for id, set := range p.LabelSets {
		derived.LabelSets[id] = change(set)
	}
	return &derived
}

// WithLabel returns p with a label added to the samples that chosen accepts.
func (p *Profile) WithLabel(label Label, chosen func(sample int) bool) *Profile {
	labelled := *p
	labelled.LabelSets, labelled.Samples = slices.Clip(p.LabelSets), Samples{width: p.Samples.width}
	extended := map[LabelSetID]LabelSetID{}
	for i := range p.Samples.Len() {
		set := p.Samples.Labels(i)
		if chosen(i) {
			if extended[set] == 0 {
				extended[set] = LabelSetID(len(labelled.LabelSets))
				labelled.LabelSets = append(labelled.LabelSets, NewLabelSet(append(slices.Clip(p.LabelSets[set]), label)...))
			}
			set = extended[set]
		}
		labelled.Samples.add(p.Samples.Stack(i, nil), p.Samples.Values(i, nil), set)
	}
	return &labelled
}
