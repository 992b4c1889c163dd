package workbench

import (
	"fmt"
	"slices"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A RowFilter acts on exactly the frames of one row. pprof's filters cannot: a
// regexp knows no lines or packages, and also matches files and binaries.
type RowFilter struct {
	Verb Verb              `json:"verb"`
	By   query.Granularity `json:"by"`
	Pick
	Label string `json:"label"` // what the page calls the row
}

// A Verb is what a RowFilter does.
type Verb string

// The verbs mean what pprof's options of those names do.
const (
	Focus  Verb = "focus"
	Ignore Verb = "ignore"
	Hide   Verb = "hide"
)

// A sifting is a profile with the filters of a query, decided but not yet applied.
type sifting struct {
	*query.Sieve
	source     *profile.Profile // has the samples; it is a copy if filters have cut their stacks
	conditions []calltree.Condition
}

// sift decides pprof's filters, and then each row filter on the frames that those
// before it leave. So a row filter acts on the row as the user saw it.
func sift(p *profile.Profile, options query.Options, rows []RowFilter) (*sifting, error) {
	var warnings []string
	if options.CutsStacks() { // these are rare, and a sieve cannot express them
		v, rest, err := cutStacks(p, options, rows)
		if err != nil {
			return nil, err
		}
		p, warnings, options, rows = v.Profile, v.Warnings, namingOnly(options), rest
	}
	sieve, err := query.NewSieve(p, options)
	if err != nil {
		return nil, err
	}
	sieve.Warnings = append(warnings, sieve.Warnings...)
	s := &sifting{Sieve: sieve, source: p}
	for _, row := range rows {
		switch row.Verb {
		case Focus, Ignore:
			s.conditions = append(s.conditions, calltree.Condition{Locations: s.find(row), IsWanted: row.Verb == Focus})
		case Hide:
			s.hide(row)
		default:
			return nil, fmt.Errorf("a filter cannot %.40q a row; choose focus, ignore or hide", row.Verb)
		}
	}
	return s, nil
}

// namingOnly keeps the options that say what the rows are called, and no filter.
func namingOnly(o query.Options) query.Options {
	return query.Options{
		SampleIndex: o.SampleIndex, DivideBy: 1, ShowColumns: o.ShowColumns, SourcePath: o.SourcePath, TrimPath: o.TrimPath,
	}
}

// cutStacks applies pprof's filters, and returns the row filters that remain. A row
// that the cut takes away was picked before it, and so is applied before it.
func cutStacks(p *profile.Profile, options query.Options, rows []RowFilter) (v *query.View, rest []RowFilter, err error) {
	if v, err = query.New(p, options); err != nil || rows == nil {
		return v, nil, err
	}
	inUse := make([]bool, len(v.Locations))
	var stack []profile.LocationID
	for i := range v.Samples.Len() {
		stack = v.Samples.Stack(i, stack)
		for _, id := range stack {
			inUse[id] = true
		}
	}
	var early []RowFilter
	for _, row := range rows {
		if slices.Contains(row.locations(v, func(id int) bool { return inUse[id] }), true) {
			rest = append(rest, row)
		} else {
			early = append(early, row)
		}
	}
	if early == nil {
		return v, rest, nil
	}
	s, err := sift(p, namingOnly(options), early)
	if err != nil {
		return nil, nil, err
	}
	if v, err = query.New(s.apply(), options); err == nil {
		v.Warnings = append(v.Warnings, s.Warnings...)
	}
	return v, rest, err
}

// locations marks those of v that are present and have a frame of the row.
func (row RowFilter) locations(v *query.View, isPresent func(location int) bool) []bool {
	n := newNodes(v, row.By)
	chosen, found := n.choose(row.Pick), make([]bool, len(v.Locations))
	for id := range found {
		found[id] = isPresent(id) && slices.ContainsFunc(n.At(profile.LocationID(id)), func(f report.Frame) bool {
			return chosen[f.Node()]
		})
	}
	return found
}

// find marks the locations that have the row. If other filters hide all of it, they
// were set later, and it still selects its samples, as pprof's focus would.
func (s *sifting) find(row RowFilter) []bool {
	found := row.locations(s.View, func(id int) bool { return s.Marks[id]&query.Visible != 0 })
	if !slices.Contains(found, true) {
		found = row.locations(&query.View{Profile: s.source, Options: s.Options}, func(int) bool { return true })
	}
	if !slices.Contains(found, true) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the profile has no %s to %s", clip(row.Label, longestLabel), row.Verb))
	}
	return found
}

// hide takes the row's frames out of their locations.
func (s *sifting) hide(row RowFilter) {
	n := newNodes(s.View, row.By)
	chosen := n.choose(row.Pick)
	s.Locations = slices.Clone(s.Locations)
	for id := range s.Locations {
		if !s.Selects {
			s.Marks[id] |= query.Focused
		}
		frames := n.At(profile.LocationID(id))
		if !slices.ContainsFunc(frames, func(f report.Frame) bool { return chosen[f.Node()] }) {
			continue
		}
		var left []profile.Line
		for i, line := range s.Locations[id].Lines {
			if !chosen[frames[i].Node()] {
				left = append(left, line)
			}
		}
		s.Locations[id].Lines = left
		if left == nil {
			s.Marks[id] &^= query.Visible
		}
	}
	s.Selects = true // a sample with no frame left goes, as in pprof
}

// apply returns the profile that is left, for those who need its samples one by one.
func (s *sifting) apply() *profile.Profile {
	p, samples := *s.Profile, &s.source.Samples
	p.Samples = samples.MapStacks(func(i int, stack []profile.LocationID) ([]profile.LocationID, bool) {
		var marks query.Marks
		for _, id := range stack {
			marks |= s.Marks[id]
		}
		isKept := (!s.Selects || marks == query.Focused|query.Visible) &&
			(s.Unwanted == nil || !s.Unwanted[samples.Labels(i)])
		for _, c := range s.conditions {
			isKept = isKept &&
				slices.ContainsFunc(stack, func(id profile.LocationID) bool { return c.Locations[id] }) == c.IsWanted
		}
		return slices.DeleteFunc(stack, func(id profile.LocationID) bool { return s.Marks[id]&query.Visible == 0 }), isKept
	})
	return &p
}
