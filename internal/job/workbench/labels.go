package workbench

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/unit"
)

// Labels is the cost of each label in the samples that the filters of frames keep.
// Filters of labels do not count, so that the others stay on offer.
type Labels struct {
	Measure Measure    `json:"measure"`
	Keys    []LabelKey `json:"keys"`
	Count   int        `json:"count"` // of all keys
}

// A LabelKey has the costliest values of one key.
type LabelKey struct {
	Key    string       `json:"key"`
	Values []LabelValue `json:"values"`
	Count  int          `json:"count"` // of all its values
}

// A LabelValue is one value of a label.
type LabelValue struct {
	Text   string `json:"text"`
	Cost   Amount `json:"cost"`
	Filter string `json:"filter"` // for tagfocus or tagignore
}

// Labels sums the samples by label.
func (w *Workbench) Labels(q Query) (*Labels, error) {
	const mostKeys, mostValues = 40, 30
	q.TagFocus, q.TagIgnore = "", ""
	s, err := w.evaluate(q, "")
	if err != nil {
		return nil, err
	}
	costs := map[string]map[profile.Label]calltree.Cost{}
	for id, total := range s.Stacks.ByLabels() {
		set := s.subject.LabelSets[id]
		for i, label := range set {
			if label.Key == profile.BaseLabel || total.Size == 0 || slices.Contains(set[:i], label) {
				continue
			}
			if costs[label.Key] == nil {
				costs[label.Key] = map[profile.Label]calltree.Cost{}
			}
			label.Unit = s.view.LabelUnits[label.Key]
			cost := costs[label.Key][label]
			cost.Add(total)
			costs[label.Key][label] = cost
		}
	}

	answer := &Labels{Measure: s.measure(), Keys: []LabelKey{}}
	keys := slices.Sorted(maps.Keys(costs))
	answer.Count = len(keys)
	for _, key := range keys[:min(len(keys), mostKeys)] {
		byLabel := costs[key]
		labels := slices.SortedFunc(maps.Keys(byLabel), func(a, b profile.Label) int {
			return cmp.Or(cmp.Compare(byLabel[b].Size, byLabel[a].Size),
				cmp.Compare(a.Text, b.Text), cmp.Compare(a.Number, b.Number))
		})
		entry := LabelKey{Key: clip(key, longestName), Count: len(labels)}
		for _, label := range labels[:min(len(labels), mostValues)] {
			text, filter := spellLabel(label)
			entry.Values = append(entry.Values, LabelValue{clip(text, longestName), s.amount(byLabel[label]), filter})
		}
		answer.Keys = append(answer.Keys, entry)
	}
	return answer, nil
}

func spellLabel(l profile.Label) (text, filter string) {
	if !l.Numeric {
		// A comma would end the pattern, and an equals sign the key.
		quote := strings.NewReplacer(",", `\x2c`, "=", `\x3d`)
		if l.Key == "" || strings.Contains(l.Key, "=") {
			return l.Text, "^" + quote.Replace(regexp.QuoteMeta(clip(l.Key+":"+l.Text, longestName))) + "$"
		}
		return l.Text, l.Key + "=^" + quote.Replace(regexp.QuoteMeta(clip(l.Text, longestName))) + "$"
	}
	if _, symbol := unit.Convert(l.Number, l.Unit, l.Unit); symbol == "" || symbol == l.Unit && unitOf(l.Unit).Kind == "other" {
		return fmt.Sprint(l.Number), fmt.Sprintf("%s=%d", l.Key, l.Number)
	}
	return unit.Format(l.Number, l.Unit, unit.Auto), fmt.Sprintf("%s=%d%s", l.Key, l.Number, l.Unit)
}
