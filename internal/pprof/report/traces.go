package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// WriteTraces prints every sample with its labels and stack, as pprof's -traces does.
func WriteTraces(w io.Writer, v *query.View) error {
	rule := strings.Repeat("-", 11) + "+" + strings.Repeat("-", 55) + "\n"
	nodes := NewNodes(v, KeepPaths)
	titles := nodes.titles()
	labels := make([]string, len(v.LabelSets))
	for id, set := range v.LabelSets {
		labels[id] = traceLabels(v, set)
	}

	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintln(out, strings.Join(Describe(v), "\n"))
	for i := range v.Samples.Len() {
		for depth, frame := range nodes.Frames(i) {
			if depth == 0 {
				fmt.Fprintf(out, "%s%s%10s   ", rule, labels[v.Samples.Labels(i)], v.Format(v.Weight(i).Value()))
			} else {
				out.WriteString("             ")
			}
			out.WriteString(titles[frame.Node()])
			out.WriteString(inlineMark(frame.Inlined()))
			out.WriteByte('\n')
		}
	}
	out.WriteString(rule)
	return out.Flush()
}

func (n *Nodes) titles() []string {
	titles := make([]string, n.Len())
	for id := range titles {
		titles[id] = n.Node(NodeID(id)).String()
	}
	return titles
}

func traceLabels(v *query.View, set profile.LabelSet) string {
	texts, numbers := labelLines(set, func(group profile.LabelSet) string {
		return fmt.Sprintf("%10s:  %s\n", group[0].Key, joinValues(group, func(l profile.Label) string {
			return unit.Format(l.Number, v.LabelUnits[l.Key], unit.Auto)
		}))
	})
	return strings.Join(append(texts, numbers...), "")
}

// labelLines prints each key of set, and sorts the results as pprof does.
func labelLines(set profile.LabelSet, line func(group profile.LabelSet) string) (texts, numbers []string) {
	for group := range set.Groups() {
		if group[0].Numeric {
			numbers = append(numbers, line(group))
		} else {
			texts = append(texts, line(group))
		}
	}
	slices.Sort(texts)
	slices.Sort(numbers)
	return texts, numbers
}

func joinValues(group profile.LabelSet, number func(profile.Label) string) string {
	values := make([]string, len(group))
	for i, label := range group {
		values[i] = label.Text
		if label.Numeric {
			values[i] = number(label)
		}
	}
	return strings.Join(values, " ")
}
