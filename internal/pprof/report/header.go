package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// Describe returns the lines that say what profile a view is of.
func Describe(v *query.View) []string {
	var lines []string
	add := func(prefix, text string) {
		if text != "" {
			lines = append(lines, prefix+text)
		}
	}
	add("File: ", binaryName(v))
	if len(v.Mappings) > 0 {
		add("Build ID: ", v.Mappings[0].BuildID)
	}
	for _, comment := range v.Comments {
		if !strings.HasPrefix(comment, "#") {
			lines = append(lines, comment)
		}
	}
	add("Type: ", v.Type().Name)
	add("Doc: ", v.DocURL)
	if v.TimeNanos != 0 {
		add("Time: ", time.Unix(0, v.TimeNanos).Format(time.DateTime+" MST"))
	}
	if v.DurationNanos != 0 {
		busy := ""
		if nanos, symbol := unit.Convert(v.Total, v.Type().Unit, "nanoseconds"); symbol == "ns" && nanos != 0 {
			busy = fmt.Sprintf("(%6s)", unit.Percent(int64(nanos), v.DurationNanos))
		}
		add("Duration: ",
			fmt.Sprintf("%s, Total samples = %s %s", unit.Format(v.DurationNanos, "ns", unit.Auto), v.Format(v.Total), busy))
	}
	return lines
}

func binaryName(v *query.View) string {
	if len(v.Mappings) == 0 || v.Mappings[0].File == "" {
		return ""
	}
	return filepath.Base(v.Mappings[0].File)
}

func describeFilters(v *query.View) []string {
	const longest = 80
	var lines []string
	for i, filter := range v.ActiveFilters() {
		if i == 0 {
			lines = append(lines, "Active filters:")
		}
		if len(filter) > longest {
			filter = filter[:longest] + "…"
		}
		lines = append(lines, "   "+filter)
	}
	return lines
}

// header returns the lines above a text report of g.
func (g *Graph) header() []string {
	if g.View.Options.CompactLabels {
		return g.coverage()
	}
	return append(Describe(g.View), g.coverage()...)
}

// coverage returns the lines that say how much of the profile g shows.
func (g *Graph) coverage() []string {
	v := g.View
	var shown int64
	for _, vertex := range g.Vertices {
		shown += vertex.Flat.Value()
	}
	lines := append(describeFilters(v), fmt.Sprintf("Showing nodes accounting for %s, %s of %s total",
		v.Format(shown), unit.Percent(shown, v.Total), v.Format(v.Total)))
	if v.Total == 0 {
		return lines
	}
	dropped := func(count int, noun, measure string, below float64) {
		if count > 1 {
			noun += "s"
		}
		if count > 0 {
			lines = append(lines,
				fmt.Sprintf("Dropped %d %s (%s <= %s)", count, noun, measure, v.Format(fraction(v.Total, below))))
		}
	}
	dropped(g.droppedNodes, "node", "cum", v.Options.NodeFraction)
	dropped(g.droppedEdges, "edge", "freq", v.Options.EdgeFraction)
	if n := len(g.Vertices); 0 < n && n < g.eligible {
		lines = append(lines, fmt.Sprintf("Showing top %d nodes out of %d", n, g.eligible))
	}
	return lines
}
