package profile

import (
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

	magnitudes []float64 // for each sample type: no less than that of the sums so far
	duration   float64
}

// A mappingIdentity is what stays the same of a mapping from one run to the
// next, when the loader picks another address for it.
type mappingIdentity struct {
	pages, offset uint64
	name          string
}

// Add adds p. After an error, the merger is as it was.
func (m *Merger) Add(p *Profile) error { return m.add(p, 1, false) }

// Absorb is Add for a profile that will never be read again, nor any that was
// derived from it. The sum moves into its memory, and so needs little of its own.
func (m *Merger) Absorb(p *Profile) error { return m.add(p, 1, !p.Samples.filtered) }

// AbsorbNegated is Absorb that subtracts.
func (m *Merger) AbsorbNegated(p *Profile) error { return m.add(p, -1, !p.Samples.filtered) }

func (m *Merger) add(p *Profile, sign int64, reuse bool) error {
	if m.builder == nil {
		m.builder = NewBuilder(Header{SampleTypes: slices.Clone(p.SampleTypes), PeriodType: p.PeriodType})
		m.shared = slices.Repeat([]bool{true}, len(p.SampleTypes))
		m.mappings, m.magnitudes = map[mappingIdentity]MappingID{}, make([]float64, len(p.SampleTypes))
	}
	columns, err := m.align(&p.Header)
	if err != nil {
		return err
	}
	if err := m.checkSums(p, columns); err != nil {
		return err
	}
	m.headers = append(m.headers, p.mapText(strings.Clone)) // or it would keep p's strings alive
	m.defects = append(m.defects, p.Defects...)

	t := newTranslator(m, p, columns, sign)
	sum := &m.builder.samples
	m.builder.sampleIndex.Reserve(sum.Len() + p.Samples.Len())
	recycler := recycler{from: &p.Samples, to: sum}
	for first := 0; first < p.Samples.Len(); first += translatorGroup {
		if reuse && first%columnBlock == 0 {
			recycler.inheritBefore(first)
		}
		t.addSamples(first, min(first+translatorGroup, p.Samples.Len()))
	}
	sum.rows.spare, sum.values.spare, sum.stacks.narrow.spare = nil, nil, nil
	return nil
}

// A recycler passes the memory of samples that have been read to the samples being written.
type recycler struct {
	from, to             *Samples
	rows, values, chunks int // blocks passed so far
}

func (h *recycler) inheritBefore(sample int) {
	rows, values := sample/columnBlock, sample*h.from.width/columnBlock
	h.to.rows.spare = append(h.to.rows.spare, h.from.rows.blocks[h.rows:rows]...)
	h.to.values.spare = append(h.to.values.spare, h.from.values.blocks[h.values:values]...)
	h.rows, h.values = rows, values
	if ref := h.from.rows.at(sample).stack; !ref.wide {
		h.to.stacks.narrow.spare = append(h.to.stacks.narrow.spare, h.from.stacks.narrow.chunks[h.chunks:ref.chunk]...)
		h.chunks = int(ref.chunk)
	}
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
			p, err := Merge(p)
			if err == nil {
				p.cancelled = true
			}
			return p, err
		}
	}
	return p, nil
}

// WithTypes returns p with only the sample types of those names.
func (p *Profile) WithTypes(names ...string) *Profile {
	narrowed, keep := *p, make([]bool, len(p.SampleTypes))
	narrowed.SampleTypes, narrowed.DefaultSampleType = nil, ""
	for i, t := range p.SampleTypes {
		if keep[i] = slices.Contains(names, t.Name); keep[i] {
			narrowed.SampleTypes = append(narrowed.SampleTypes, t)
		}
	}
	narrowed.Samples = keepColumns(&p.Samples, keep)
	return &narrowed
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
