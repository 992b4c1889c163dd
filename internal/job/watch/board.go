package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// board returns the live lines. If not all targets fit, those in trouble do.
func (s *session) board(room int) []string {
	var targets []Status
	for _, w := range s.watchers {
		targets = append(targets, w.current())
	}
	if len(targets) < room {
		return table(targets)
	}
	slices.SortStableFunc(targets, func(a, b Status) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(b.recentRate, a.recentRate)) // up is the last by name
	})
	shown := max(0, room-2)
	return append(table(targets[:shown]), fmt.Sprint("and ", len(targets)-shown, " more"))
}

// table returns a heading, and a line for each target.
func table(targets []Status) []string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "target\tmemory\tlately\tlive heap\tgoroutines\tsnapshots\tstate")
	for _, t := range targets {
		held, live := "-", "-"
		if t.Memory != nil {
			held, live = unit.Size(float64(t.Memory.Total())), unit.Size(float64(t.Memory.Live))
		}
		name := t.name
		if !strings.Contains(name, t.Service) {
			name = t.Service + " " + name
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%d\t%d\t%s\n", term.Escape(name), held, t.trend(),
			live, t.Goroutines, t.Snapshots, term.Escape(t.summary()))
	}
	columns.Flush()
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func (s Status) trend() string {
	switch {
	case s.recentRate >= 1:
		return "+" + formatRate(s.recentRate, process.HeapGrowth)
	case s.recentRate <= -1:
		return "-" + formatRate(-s.recentRate, process.HeapGrowth)
	}
	return "-"
}

func (s Status) summary() string {
	text := string(s.State)
	if s.State == Unreachable && s.Error == "" {
		text = "no answer yet"
	}
	if s.Restarts > 0 {
		text += ", " + unit.Count(s.Restarts, "restart")
	}
	if s.Error != "" {
		text += ": " + withoutAdvice(s.Error)
	}
	return text
}
