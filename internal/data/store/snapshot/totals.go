package snapshot

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/profile"
)

// Totals gathers the sums for each stack, and makes a profile of them.
type Totals struct {
	Kind Kind
	// Repeated is the windows of the snapshots whose counters were left out, by Weight.Counts.
	Repeated time.Duration

	builder *profile.Builder
	gauges  [][]float64 // for each gauge and row
	lines   []profile.Line
}

// NewTotals returns empty totals.
func NewTotals(kind Kind) *Totals {
	t := &Totals{
		Kind: kind, builder: profile.NewBuilder(kind.Header()), gauges: make([][]float64, kind.Width()-kind.Counters()),
	}
	t.builder.Mapping(profile.Mapping{HasFunctions: true, HasFiles: true, HasLines: true, HasInlineFrames: true})
	return t
}

// Frame returns the number by which Row knows a frame.
func (t *Totals) Frame(lines []Line) profile.LocationID {
	t.lines = t.lines[:0]
	for _, l := range lines {
		function := t.builder.Function(profile.Function{
			Name: l.Function, SystemName: l.Function, File: l.File, StartLine: l.StartLine,
		})
		t.lines = append(t.lines, profile.Line{Function: function, Line: l.Line})
	}
	return t.builder.Location(profile.Location{Lines: t.lines})
}

// Row returns the number of a stack. A label without a text is a number.
func (t *Totals) Row(frames []profile.LocationID, labels []profile.Label) int {
	set := profile.NoLabels
	if len(labels) > 0 {
		for i := range labels {
			labels[i].Numeric = labels[i].Text == ""
		}
		set = t.builder.LabelSet(profile.NewLabelSet(labels...))
	}
	var zeros [MaxWidth]int64
	row := t.builder.Sample(frames, zeros[:], set)
	for g, gauge := range t.gauges {
		if row == len(gauge) {
			t.gauges[g] = append(gauge, 0)
		}
	}
	return row
}

// AddCounter adds to a row's counter.
func (t *Totals) AddCounter(row, counter int, value int64) { t.builder.Add(row, counter, value) }

// AddGauge adds to a row's gauge. The first gauge is number zero.
func (t *Totals) AddGauge(row, gauge int, value float64) { t.gauges[gauge][row] += value }

// Profile returns the result. The totals must not be used afterwards.
func (t *Totals) Profile() *profile.Profile {
	for g, gauge := range t.gauges {
		apportion(gauge, func(row int, value int64) { t.builder.Add(row, t.Kind.Counters()+g, value) })
	}
	p := t.builder.Profile()
	if len(t.gauges) > 0 {
		var values []int64
		all := p.Samples
		p.Samples = all.Filter(func(i int) bool {
			values = all.Values(i, values)
			return slices.Max(values) > 0
		})
	}
	return p
}

// apportion makes whole numbers of means, so that their sum is right too. A thousand stacks that
// each have a goroutine a tenth of the time are a hundred goroutines, and each would round to none.
func apportion(means []float64, add func(row int, value int64)) {
	type remainder struct {
		row      int
		fraction float64
	}
	var remainders []remainder
	var left float64
	for row, mean := range means {
		whole, fraction := math.Modf(mean)
		add(row, int64(whole))
		if fraction > 0 {
			remainders, left = append(remainders, remainder{row, fraction}), left+fraction
		}
	}
	slices.SortStableFunc(remainders, func(a, b remainder) int { return cmp.Compare(b.fraction, a.fraction) })
	for _, r := range remainders[:int(math.Round(left))] {
		add(r.row, 1)
	}
}
