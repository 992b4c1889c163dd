package query

import (
	"errors"
	"fmt"
	"slices"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/unit"
)

// A View is a profile as a set of options shows it. Its Profile has been
// through the filters; the profile that it came from is unchanged.
type View struct {
	*profile.Profile
	Options Options

	SampleType int // position of the type to report
	// Total is what percentages are taken of: the sum of the sizes of all values,
	// or in a -diff_base comparison that of the base's.
	Total int64
	// HasNegatives is false if no value is below zero.
	HasNegatives bool
	// LabelUnits gives the unit of each key of numeric labels.
	LabelUnits map[string]string
	// Warnings says what a user should know about this view.
	Warnings []string

	decided decisions
}

// New applies the options to p.
func New(p *profile.Profile, options Options) (*View, error) {
	if options.DivideBy == 0 {
		return nil, errors.New("divide_by cannot be 0")
	}
	sampleType, err := p.SelectType(options.SampleIndex)
	if err != nil {
		return nil, err
	}
	v := &View{Profile: p, Options: options, SampleType: sampleType}
	v.findLabelUnits()
	v.addLabelFrames()
	if v.Total = v.total(); v.Total == 0 && !v.HasValues(sampleType) {
		v.warn("%s", v.WhyEmpty(sampleType))
	}
	if factor := v.magnification(); factor > 1 && !profile.Fits(v.Samples.Magnitude(sampleType)*factor) {
		return nil, profile.Overflow(v.Type(), "choose a larger divide_by or unit")
	}
	for _, filter := range []func() error{v.filterByName, v.showFrom, v.filterByLabel, v.hideLabels, v.pruneFrom} {
		if err := filter(); err != nil {
			return nil, err
		}
	}
	if options.RelativePercentages {
		v.Total = v.total()
	}
	if options.NoInlines {
		v.removeInlines()
	}
	return v, nil
}

// A Weight is a sum of sample values.
type Weight struct {
	Sum int64
	// Count is the sum of the first sample type, if the view shows means.
	Count int64
}

// Add adds other to w.
func (w *Weight) Add(other Weight) {
	w.Sum += other.Sum
	w.Count += other.Count
}

// Value is the number to show: the sum, or the mean.
func (w Weight) Value() int64 {
	if w.Count == 0 {
		return w.Sum
	}
	return w.Sum / w.Count
}

// Weight returns the weight of sample i. Reports skip a sample whose weight is zero.
func (v *View) Weight(i int) Weight {
	w := Weight{Sum: v.Samples.Value(i, v.SampleType)}
	if v.Options.Mean {
		w.Count = v.Samples.Value(i, 0)
	}
	return w
}

// Type returns the name and unit of the values.
func (v *View) Type() profile.ValueType {
	t := v.SampleTypes[v.SampleType]
	if v.Options.Mean {
		t.Name = "mean_" + t.Name
	}
	return t
}

// Divide applies the option divide_by.
func (v *View) Divide(value int64) int64 {
	if ratio := 1 / v.Options.DivideBy; ratio > 0 && ratio != 1 {
		return int64(float64(value) * ratio)
	}
	return value
}

// magnification returns the most that the options multiply a value by.
func (v *View) magnification() float64 {
	finer, _ := unit.Ratio(v.SampleTypes[v.SampleType].Unit, v.Options.Unit)
	return max(1, finer) * max(1, 1/v.Options.DivideBy)
}

// Format prints a value in the unit of the options.
func (v *View) Format(value int64) string {
	return unit.Format(v.Divide(value), v.SampleTypes[v.SampleType].Unit, v.Options.Unit)
}

// ActiveFilters lists the filters that a report's header mentions, each as name=value.
func (v *View) ActiveFilters() []string {
	o := &v.Options
	var active []string
	for _, filter := range [][2]string{
		{"focus", o.Focus}, {"ignore", o.Ignore}, {"hide", o.Hide}, {"show", o.Show}, {"show_from", o.ShowFrom},
		{"tagfocus", o.TagFocus}, {"tagignore", o.TagIgnore}, {"tagshow", o.TagShow}, {"taghide", o.TagHide},
	} {
		if filter[1] != "" {
			active = append(active, filter[0]+"="+filter[1])
		}
	}
	return active
}

func (v *View) total() int64 {
	isBase := make([]bool, len(v.LabelSets))
	for id, set := range v.LabelSets {
		isBase[id] = set.IsBase()
	}
	var all, base Weight
	for batch := range v.Samples.Batches(v.SampleType) {
		for i, value := range batch.Values {
			w := Weight{Sum: value}
			if v.Options.Mean {
				w = v.Weight(batch.First + i)
			}
			if value < 0 {
				w.Sum, v.HasNegatives = -value, true
			}
			all.Add(w)
			if isBase[batch.Labels(i)] {
				base.Add(w)
			}
		}
	}
	if base.Sum > 0 {
		return base.Value()
	}
	return all.Value()
}

// edit makes v's profile a copy whose fields may be replaced.
func (v *View) edit() {
	derived := *v.Profile
	v.Profile = &derived
}

func (v *View) warn(format string, args ...any) {
	v.Warnings = append(v.Warnings, fmt.Sprintf(format, args...))
}

func (v *View) removeInlines() {
	v.edit()
	v.Mappings, v.Locations = slices.Clone(v.Mappings), slices.Clone(v.Locations)
	for i := range v.Mappings {
		v.Mappings[i].HasInlineFrames = false
	}
	outermost := make([]profile.Line, len(v.Locations))
	for id := range v.Locations {
		loc := &v.Locations[id]
		if len(loc.Lines) == 0 {
			continue
		}
		outermost[id] = loc.Lines[len(loc.Lines)-1]
		if !v.Options.ShowColumns {
			outermost[id].Column = 0
		}
		loc.Lines = outermost[id : id+1 : id+1]
	}
}
