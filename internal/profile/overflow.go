package profile

import (
	"fmt"
	"math"

	"example.com/hotpath/internal/profile/limit"
)

// The values of a sample type, without their signs, add up to what an int64 holds.
// Whatever makes a profile sees to that, and so no report has to check a sum.

// Fits reports whether an int64 holds a sum of that magnitude, with room for the
// error of adding it up in floating point.
func Fits(magnitude float64) bool { return magnitude < 0.99999*math.MaxInt64 }

// Overflow returns the error for values whose sum does not fit.
func Overflow(t ValueType, advice string) error {
	return limit.Errorf("the values of %v add up to more than 9.2e18, so sums would overflow; %s", t, advice)
}

// Magnitude adds up one sample type without the signs.
func (s *Samples) Magnitude(sampleType int) (sum float64) {
	if s.filtered {
		for i := range s.Len() {
			sum += math.Abs(float64(s.Value(i, sampleType)))
		}
		return sum
	}
	next, width := sampleType, s.width
	for b, block := range s.values.blocks {
		for values := block[:min(columnBlock, s.values.size-b*columnBlock)]; uint(next) < uint(len(values)); next += width {
			sum += math.Abs(float64(values[next]))
		}
		next -= columnBlock
	}
	return sum
}

// ceiling returns a bound on the magnitude of every sample type. It is far
// quicker and loose, and of no use if some value is negative.
func (s *Samples) ceiling() float64 {
	var bits int64
	for _, b := range s.values.blocks {
		for i := 0; i < columnBlock-3; i += 4 {
			bits |= b[i] | b[i+1] | b[i+2] | b[i+3]
		}
	}
	return float64(uint64(bits)) * float64(s.Len())
}

func (l *linker) fitSums() error {
	if Fits(l.Samples.ceiling()) {
		return nil
	}
	for t, sampleType := range l.SampleTypes {
		magnitude := l.Samples.Magnitude(t)
		if Fits(magnitude) {
			continue
		}
		// 100,000 goroutines that wait for a day make such a block profile.
		if sampleType.Unit != "nanoseconds" || !Fits(magnitude/1000) {
			return Overflow(sampleType, "check the program that wrote the profile")
		}
		l.SampleTypes[t].Unit = "microseconds"
		for i := t; i < l.Samples.values.size; i += l.Samples.width {
			*l.Samples.values.at(i) /= 1000
		}
		l.Defects = append(l.Defects,
			fmt.Sprintf("the sum of %v would overflow, so its values are cut to whole microseconds", sampleType))
	}
	return nil
}

// checkSums fails unless p can be added to the sums so far.
func (m *Merger) checkSums(p *Profile, columns []sourceColumn) error {
	ceiling := p.Samples.ceiling()
	for c, column := range columns {
		if column.index < 0 {
			continue
		}
		sum, added := m.magnitudes[c], ceiling*column.ratio
		if !Fits(sum + added) {
			added = p.Samples.Magnitude(column.index) * column.ratio
		}
		if !Fits(sum + added) {
			sum = m.builder.samples.Magnitude(c)
		}
		m.magnitudes[c] = sum + added
		if !Fits(sum + added) {
			return Overflow(m.builder.SampleTypes[c], "give fewer profiles at a time")
		}
	}
	m.duration += math.Abs(float64(p.DurationNanos))
	if !Fits(m.duration) {
		return Overflow(ValueType{"duration", "nanoseconds"}, "give fewer profiles at a time")
	}
	return nil
}
