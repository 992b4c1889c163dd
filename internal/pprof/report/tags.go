package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// Tags is the table of labels: what the samples with each value weigh.
type Tags struct {
	View *query.View
	Keys []TagKey // by name
}

// A TagKey is the labels that have one key.
type TagKey struct {
	Name   string
	Sum    int64
	Values []TagValue // heaviest first
}

// A TagValue is one value of a label.
type TagValue struct {
	Text string
	Sum  int64
}

// NewTags sums the samples of v by label.
func NewTags(v *query.View) Tags {
	bySet := map[profile.LabelSetID]int64{}
	for i := range v.Samples.Len() {
		bySet[v.Samples.Labels(i)] += v.Weight(i).Sum
	}
	sums := map[string]map[string]int64{}
	for id, sum := range bySet {
		for _, label := range v.LabelSets[id] {
			if label.Numeric {
				label.Text = unit.Format(label.Number, v.LabelUnits[label.Key], v.Options.Unit)
			}
			if sums[label.Key] == nil {
				sums[label.Key] = map[string]int64{}
			}
			sums[label.Key][label.Text] += sum
		}
	}

	tags := Tags{View: v}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		key := TagKey{Name: name}
		for text, sum := range sums[name] {
			key.Sum += sum
			key.Values = append(key.Values, TagValue{text, sum})
		}
		slices.SortFunc(key.Values, func(a, b TagValue) int {
			return cmp.Or(bySize(a.Sum, b.Sum), cmp.Compare(a.Text, b.Text))
		})
		tags.Keys = append(tags.Keys, key)
	}
	return tags
}

// Write prints the table as pprof's -tags does.
func (t Tags) Write(w io.Writer) error {
	v := t.View
	share := func(sum int64) string { return mark(v.Total > 0, fmt.Sprintf(" (%6s)", unit.Percent(sum, v.Total))) }
	out := tabwriter.NewWriter(w, 0, 0, 1, ' ', tabwriter.AlignRight)
	for _, key := range t.Keys {
		fmt.Fprintf(out, "%s:\t Total %s of %s%s\n", key.Name, v.Format(key.Sum), v.Format(v.Total), share(key.Sum))
		for _, value := range key.Values {
			fmt.Fprintf(out, " \t%s%s:\t %s\n", v.Format(value.Sum), share(value.Sum), value.Text)
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
