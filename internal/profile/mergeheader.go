package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/unit"
)

// A sourceColumn says where a profile keeps one of the merged sample types.
type sourceColumn struct {
	index int     // -1 if it has none
	ratio float64 // converts to the merged unit
}

// align matches the sample types of h to the merged ones. Where h has a finer
// unit, it converts the sums so far to that.
func (m *Merger) align(h *Header) ([]sourceColumn, error) {
	merged := &m.builder.Header
	periodRatio, ok := unit.Ratio(h.PeriodType.Unit, merged.PeriodType.Unit)
	if !ok || h.PeriodType.Name != merged.PeriodType.Name {
		return nil, fmt.Errorf("it samples %v and the profiles before it sample %v; only profiles of one kind add up",
			h.PeriodType, merged.PeriodType)
	}

	columns := make([]sourceColumn, len(merged.SampleTypes))
	for c, want := range merged.SampleTypes {
		column := &columns[c]
		column.index = h.TypeIndex(want.Name)
		if c < len(h.SampleTypes) && h.SampleTypes[c].Name == want.Name {
			column.index = c // a name may occur twice
		}
		if column.index < 0 || !m.shared[c] {
			column.index = -1
			continue
		}
		got := h.SampleTypes[column.index]
		if column.ratio, ok = unit.Ratio(got.Unit, want.Unit); !ok {
			return nil, fmt.Errorf("it measures %v, which does not convert to the %v of the profiles before it", got, want)
		}
	}
	if !slices.ContainsFunc(columns, func(c sourceColumn) bool { return c.index >= 0 }) {
		return nil, fmt.Errorf("its sample types (%s) have none in common with the profiles before it (%s)",
			strings.Join(h.TypeNames(), ", "), strings.Join(merged.TypeNames(), ", "))
	}

	if periodRatio < 1 {
		merged.PeriodType.Unit = h.PeriodType.Unit
	}
	for c := range columns {
		m.shared[c] = columns[c].index >= 0
		if m.shared[c] && columns[c].ratio < 1 {
			if err := m.refine(c, h.SampleTypes[columns[c].index].Unit); err != nil {
				return nil, err
			}
			columns[c].ratio = 1
		}
	}
	return columns, nil
}

// refine converts a sample type of the sums so far to a finer unit.
func (m *Merger) refine(sampleType int, finer string) error {
	t, samples := &m.builder.SampleTypes[sampleType], &m.builder.samples
	ratio, _ := unit.Ratio(t.Unit, finer)
	if m.magnitudes[sampleType] = samples.Magnitude(sampleType) * ratio; !Fits(m.magnitudes[sampleType]) {
		return Overflow(ValueType{t.Name, finer}, "give fewer profiles at a time")
	}
	t.Unit = finer
	for i := sampleType; i < samples.values.size; i += samples.width {
		*samples.values.at(i) = scale(*samples.values.at(i), ratio)
	}
	return nil
}

// header combines the headers of all the profiles.
func (m *Merger) header() Header {
	first := m.headers[0]
	merged := Header{PeriodType: m.builder.PeriodType, DropFrames: first.DropFrames, KeepFrames: first.KeepFrames}
	for c, t := range m.builder.SampleTypes {
		if m.shared[c] {
			merged.SampleTypes = append(merged.SampleTypes, t)
		}
	}
	names := merged.TypeNames()
	commented := map[string]bool{}
	for _, h := range m.headers {
		if merged.TimeNanos == 0 || h.TimeNanos < merged.TimeNanos {
			merged.TimeNanos = h.TimeNanos
		}
		merged.DurationNanos += h.DurationNanos
		ratio, _ := unit.Ratio(h.PeriodType.Unit, merged.PeriodType.Unit)
		if period := scale(h.Period, ratio); merged.Period == 0 || period > merged.Period {
			merged.Period = period
		}
		for _, comment := range h.Comments {
			if !commented[comment] {
				commented[comment] = true
				merged.Comments = append(merged.Comments, comment)
			}
		}
		// As in pprof, a profile whose types had to be rearranged defaults to the
		// first one, unless its own default is among them.
		preferred := h.DefaultSampleType
		if !slices.Equal(h.TypeNames(), names) && !slices.Contains(names, preferred) {
			preferred = names[0]
		}
		merged.DefaultSampleType = cmp.Or(merged.DefaultSampleType, preferred)
		merged.DocURL = cmp.Or(merged.DocURL, h.DocURL)
	}
	return merged
}
