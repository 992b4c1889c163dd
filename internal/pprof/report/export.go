package report

import (
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// Export returns the profile that v shows, to be saved.
func Export(v *query.View) *profile.Profile {
	if v.Options.DivideBy == 1 {
		return v.Profile
	}
	divided := *v.Profile
	divided.Samples = v.Samples.MapValues(func(_ int, value int64) int64 { return v.Divide(value) })
	return &divided
}

// Export returns the table as a profile with one sample, of one frame, for each row.
func (t Top) Export() *profile.Profile {
	v := t.View
	b := profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{{Name: "cum", Unit: v.Options.Unit}, {Name: "flat", Unit: v.Options.Unit}},
		PeriodType:  v.PeriodType, Period: v.Period, TimeNanos: v.TimeNanos, DurationNanos: v.DurationNanos,
	})
	for _, vertex := range t.Vertices {
		function := b.Function(profile.Function{Name: vertex.Name, File: vertex.File, StartLine: vertex.StartLine})
		loc := b.Location(profile.Location{
			Address: vertex.Address,
			Mapping: profile.NoMapping,
			Lines:   []profile.Line{{Function: function, Line: vertex.Line, Column: vertex.Column}},
		})
		b.AppendSample([]profile.LocationID{loc},
			[]int64{t.whole(vertex.Cum.Value()), t.whole(vertex.Flat.Value())}, profile.NoLabels)
	}
	return b.Profile()
}

// whole converts a value to the unit of the graph, for formats without decimals.
func (g *Graph) whole(value int64) int64 {
	converted, _ := unit.Convert(value, g.View.Type().Unit, g.View.Options.Unit)
	return int64(converted)
}
