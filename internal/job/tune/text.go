package tune

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

func (t *Trial) label() string {
	label := cmp.Or(strings.Join(t.assignments(), " "), "as it is")
	if len(t.BuildFlags) > 0 {
		return label + ", with a profile"
	}
	return label
}

func (t *Trial) change() string { return fmt.Sprintf("%+.1f%%", 100*(1/t.Speedup-1)) }

func (t *Trial) peak() string {
	if t.IsPeakBound {
		return "≤ " + size(t.Peak)
	}
	return size(t.Peak)
}

func size(bytes int64) string { return unit.Size(float64(bytes)) }

// WriteText prints the trials as a table and a plot, and ends with the lines to paste.
func (r *Report) WriteText(w io.Writer) error {
	page := finding.NewPage(w)
	from := map[string]string{"flag": "-memory", "cgroup": "the cgroup's limit", "peak": "twice today's peak"}[r.BoundFrom]
	kind := "Measured."
	if r.IsPrediction {
		kind = "This is a prediction: nothing was changed or tried."
	}
	if r.ExitStatus != 0 {
		kind = fmt.Sprintf("Measured on a run that fails, with exit status %d; unless that is meant, mend it first.", r.ExitStatus)
	}
	live := size(r.Live)
	if r.Live == 0 {
		live = "unknown, as the collector never ran"
	}
	page.Paragraph("", "", fmt.Sprintf("%s The live heap is %s, and the bound on memory %s (%s).", kind, live, size(r.Bound), from))
	page.Println("")
	r.writeTable(page)
	if len(r.Trials) > 2 {
		page.Println("")
		r.writePlot(page)
	}
	page.Println("")
	page.Paragraph("", "", finding.Sentences(r.conclusion(), r.onProfile()))
	r.writeSettings(page)
	return page.Flush()
}

// mark names a trial in the table and in the plot.
func (r *Report) mark(i int) string {
	if r.Trials[i] == r.Best && i > 0 {
		return "*"
	}
	return string(rune('a' + i))
}

func (r *Report) writeTable(page *finding.Page) {
	rows := [][]string{{"", "", "CPU time", "change", "peak memory", ""}}
	if r.IsPrediction {
		rows[0][2], rows[0][3] = "", "CPU time"
	}
	for i, t := range r.Trials {
		row := []string{r.mark(i), t.label(), "", "", t.peak(), cmp.Or(t.Objection, string(t.Verdict))}
		if t.CPU > 0 {
			row[2] = unit.Seconds(t.CPU)
		}
		if i > 0 {
			row[3] = t.change()
		}
		if t == r.guided && t.Objection == "" {
			row[5] += " than without"
			if t.Verdict != compare.Better && t.Verdict != compare.Worse {
				row[5] = "no sure gain from the profile"
			}
		}
		rows = append(rows, row)
	}
	for i, row := range term.Align(rows, "llrrrl") {
		line := strings.TrimRight(strings.Join(row, "  "), " ")
		if i > 0 && r.mark(i-1) == "*" {
			line = page.Strong(line)
		}
		page.Println(line)
	}
}

// writePlot draws CPU time against peak memory. The advised point is drawn last, as two may fall together.
func (r *Report) writePlot(page *finding.Page) {
	const height, width = 7, 50
	lowest, highest, largest := math.Inf(1), 0.0, int64(1)
	for _, t := range r.Trials {
		lowest, highest, largest = min(lowest, 1/t.Speedup), max(highest, 1/t.Speedup), max(largest, t.Peak)
	}
	lowest = min(lowest, 0.9*highest) // or noise would fill the plot
	var grid [height][]byte
	for y := range grid {
		grid[y] = []byte(strings.Repeat(" ", width))
	}
	for i, t := range r.Trials {
		y := int(math.Round((highest - 1/t.Speedup) / (highest - lowest) * (height - 1)))
		if cell := &grid[y][t.Peak*(width-1)/largest]; *cell != '*' {
			*cell = r.mark(i)[0]
		}
	}
	for y, row := range grid {
		label := map[int]string{0: unit.Share(highest), height / 2: "CPU", height - 1: unit.Share(lowest)}[y]
		page.Println(fmt.Sprintf("%6s │%s", label, row))
	}
	page.Println("       └" + strings.Repeat("─", width))
	page.Println(fmt.Sprintf("        0%*s%*s", width/2+5, "peak memory", width/2-6, size(largest)))
}

func (r *Report) conclusion() string {
	today, best := r.Trials[0], r.Best
	isOpen := func(t *Trial) bool {
		return t != r.guided && t.Objection == "" && t.Verdict == compare.Unsure && t.gain() >= leastGain
	}
	switch {
	case best == today && today.Objection != "":
		return "No setting fits the bound."
	case best == today && slices.ContainsFunc(r.Trials, isOpen):
		return "No gain from the collector's settings is sure, as the runs vary too much. A longer -budget may show one."
	case best == today && r.BoundFrom == "peak" && len(r.Trials) > 1:
		return "Nothing to gain from the collector's settings within this bound, which -memory raises."
	case best == today:
		return "Nothing to gain from the collector's settings."
	}
	text := fmt.Sprintf("Advised (*): %s CPU time, with a peak of %s in place of %s.", best.change(), best.peak(), today.peak())
	if r.ThrashesAt > 0 {
		return text + " It would thrash at a live heap of " + size(r.ThrashesAt) + "."
	} else if len(best.Env) > 0 {
		return text + " It has no GOMEMLIMIT, as one within the bound could make it thrash, so memory grows with the live heap."
	}
	return text
}

func (r *Report) onProfile() string {
	switch {
	case r.Written != "":
		return "Wrote " + term.Escape(r.Written) + "; go build uses it in a main package, and elsewhere with -pgo."
	case r.profileGains():
		return "A build with a profile saves " + unit.Share(1-r.guidedGain.Ratio) + " more; -w writes default.pgo."
	}
	return ""
}

func (r *Report) writeSettings(page *finding.Page) {
	assignments := r.Best.assignments()
	if assignments == nil {
		return
	}
	section := func(title string, lines ...string) {
		page.Println("")
		page.Note("", "# "+title)
		page.Println(strings.Join(lines, "\n"))
	}
	manifest := []string{"env:"}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		manifest = append(manifest, "  - name: "+name, fmt.Sprintf("    value: %q", value))
	}
	section("shell", "export "+strings.Join(assignments, " "))
	section("Dockerfile", "ENV "+strings.Join(assignments, " "))
	section("Kubernetes, in the container", manifest...)
}
