package profile

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
)

// Merge adds profiles together, as a Merger does.
func Merge(profiles ...*Profile) (*Profile, error) {
	var m Merger
	for _, p := range profiles {
		if err := m.Add(p); err != nil {
			return nil, err
		}
	}
	return m.Profile()
}

// A Merger adds up profiles one at a time, so that each can be freed before the
// next is read. Samples with the same stack and labels become one, and samples
// that sum to zero are dropped. The result has the sample types that all the
// profiles share, each in the finest unit that any of them uses.
//
// The zero value is ready for use.
type Merger struct {
	builder  *Builder // has the sample types of the first profile
	headers  []Header
	shared   []bool // for each sample type: did every profile have it?
	mappings map[mappingIdentity]MappingID
	defects  []string
}

// A mappingIdentity is what stays the same of a mapping from one run to the
// next, when the loader picks another address for it.
type mappingIdentity struct {
	pages, offset uint64
	name          string
}

// Add adds p. After an error, the merger is as it was.
func (m *Merger) Add(p *Profile) error {
	if m.builder == nil {
		m.builder = NewBuilder(Header{SampleTypes: slices.Clone(p.SampleTypes), PeriodType: p.PeriodType})
		m.shared = slices.Repeat([]bool{true}, len(p.SampleTypes))
		m.mappings = map[mappingIdentity]MappingID{}
	}
	columns, err := m.align(&p.Header)
	if err != nil {
		return err
	}
	m.headers = append(m.headers, p.mapText(strings.Clone)) // or it would keep p's strings alive
	m.defects = append(m.defects, p.Defects...)

	t := translator{
		Merger:    m,
		from:      p,
		functions: make([]FunctionID, len(p.Functions)),
		locations: make([]LocationID, len(p.Locations)),
		labelSets: make([]LabelSetID, len(p.LabelSets)),
	}
	if len(m.mappings) == 0 && len(p.Mappings) > 0 {
		t.mapping(&p.Mappings[0]) // the main binary stays first
	}
	values := make([]int64, len(columns))
	var stack []LocationID
	for i := range p.Samples.Len() {
		var bits int64
		for c, column := range columns {
			values[c] = 0
			if column.index >= 0 {
				values[c] = scale(p.Samples.Value(i, column.index), column.ratio)
				bits |= values[c]
			}
		}
		if bits == 0 {
			continue
		}
		stack = p.Samples.Stack(i, stack)
		for depth, id := range stack {
			if t.locations[id] == 0 {
				t.locations[id] = t.location(&p.Locations[id]) + 1
			}
			stack[depth] = t.locations[id] - 1
		}
		m.builder.Sample(stack, values, t.labelSet(p.Samples.Labels(i)))
	}
	return nil
}

// Profile returns the sum. The merger must not be used afterwards.
func (m *Merger) Profile() (*Profile, error) {
	if len(m.headers) == 0 {
		return nil, errors.New("there is no profile to merge")
	}
	p := m.builder.Profile()
	p.Header, p.Defects = m.header(), m.defects
	if slices.Contains(m.shared, false) {
		p.Samples = keepColumns(&p.Samples, m.shared)
	}
	for i := range p.Samples.Len() {
		if p.Samples.isZero(i) {
			// Once more, to shed it along with the table rows that only it used.
			return Merge(p)
		}
	}
	return p, nil
}

func keepColumns(s *Samples, keep []bool) Samples {
	narrowed := *s
	narrowed.values, narrowed.width = column[int64]{}, 0
	for i := range s.values.size {
		if keep[i%s.width] {
			narrowed.values.add(*s.values.at(i))
		}
	}
	for _, kept := range keep {
		if kept {
			narrowed.width++
		}
	}
	return narrowed
}

// scale multiplies by ratio, exactly where that is one.
func scale(value int64, ratio float64) int64 {
	if ratio == 1 {
		return value
	}
	return int64(math.Round(float64(value) * ratio))
}

// A translator carries the table rows of one profile over to the merged one,
// each when it is first used. Its slices hold the new id plus one, or zero.
type translator struct {
	*Merger
	from      *Profile
	functions []FunctionID
	locations []LocationID
	labelSets []LabelSetID
	lines     []Line

	// Most locations are in the mapping of the one before.
	lastMapping   *Mapping
	lastMappingID MappingID
}

func (t *translator) mapping(m *Mapping) MappingID {
	if m == t.lastMapping {
		return t.lastMappingID
	}
	const page = 4096
	identity := mappingIdentity{(m.Limit - m.Start + page - 1) / page, m.Offset, cmp.Or(m.BuildID, m.File)}
	id, known := t.mappings[identity]
	if !known {
		id = t.builder.Mapping(*m)
		t.mappings[identity] = id
	}
	t.lastMapping, t.lastMappingID = m, id
	return id
}

func (t *translator) location(old *Location) LocationID {
	loc := Location{Address: old.Address, Mapping: NoMapping, Folded: old.Folded}
	if old.Mapping != NoMapping {
		mapping := &t.from.Mappings[old.Mapping]
		loc.Mapping = t.mapping(mapping)
		loc.Address += t.builder.mappings[loc.Mapping].Start - mapping.Start
	}
	t.lines = t.lines[:0]
	for _, line := range old.Lines {
		if t.functions[line.Function] == 0 {
			t.functions[line.Function] = t.builder.Function(t.from.Functions[line.Function]) + 1
		}
		line.Function = t.functions[line.Function] - 1
		t.lines = append(t.lines, line)
	}
	loc.Lines = t.lines
	return t.builder.Location(loc)
}

func (t *translator) labelSet(id LabelSetID) LabelSetID {
	if t.labelSets[id] == 0 {
		t.labelSets[id] = t.builder.LabelSet(t.from.LabelSets[id]) + 1
	}
	return t.labelSets[id] - 1
}
