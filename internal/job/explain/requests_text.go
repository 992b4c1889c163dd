package explain

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// requests prints the parts of the handlers that took most time, and a line for each of some more.
func (p *page) requests() {
	const inFull, briefly = 2, 8

	var rows [][]string
	for i, g := range p.Handlers {
		heading := []string{
			nameOf(g), unit.Number(float64(g.Count)) + " " + nounOf(g),
			"p50 " + unit.Seconds(g.Percentiles.P50), "p99 " + unit.Seconds(g.Percentiles.P99),
		}
		if g.IsPartial {
			heading[1] = "at least " + heading[1]
		}
		if g.Overdue > 0 {
			heading[3] += "   " + unit.Number(float64(g.Overdue)) + " outlast the trace"
		}
		if first := p.Handlers[0]; i < inFull && g.Seconds-g.Pauses >= (first.Seconds-first.Pauses)/10 {
			p.Println(p.Strong(heading[0]) + "   " + strings.Join(heading[1:], "   "))
			p.parts([]string{"typical", "slow"}, g.Typical, g.Slow)
			if g.Queued >= g.Percentiles.P50/10 {
				p.Note("", "Before that, it waits "+unit.Seconds(g.Queued)+" for a processor on average.")
			}
			p.Println("")
		} else if len(rows) < briefly {
			rows = append(rows, heading)
		} else {
			rows = append(rows, []string{fmt.Sprintf("and %d more, in -json", len(p.Handlers)-i), "", "", ""})
			break
		}
	}
	for _, row := range term.Align(rows, "lrll") {
		p.Println(strings.Join(row, "   "))
	}
	if p.Handlers != nil {
		p.Note("", p.requestsNote())
		p.Println("")
	}
	for _, c := range p.CriticalPaths {
		p.Println(fmt.Sprintf("%s   %s traced   %.2f of %s busy", p.Strong(term.Escape(funcname.Short(c.Name))),
			unit.Seconds(c.Seconds), c.Busy, unit.Count(c.Processors, "processor")))
		p.parts([]string{"critical path"}, c.Parts)
		p.Println("")
	}
}

func nameOf(g *latency.Group) string {
	if g.Kind != trace.Served {
		return term.Clip(term.Escape(g.Name), 50)
	}
	return term.Clip(term.Escape(funcname.Short(g.Name)), 50)
}

func nounOf(g *latency.Group) string {
	noun := "request"
	if g.Kind != trace.Served {
		noun = "task"
	}
	if g.Count != 1 {
		noun += "s"
	}
	return noun
}

func (p *page) requestsNote() string {
	notes := []string{"From " + unit.Seconds(p.Latency.Duration.Seconds()) + " of execution trace."}
	if p.Unfinished > 0 {
		notes = append(notes, "Left out, as it has only a part of them: "+unit.Count(p.Unfinished, "request")+".")
	}
	for _, g := range p.Handlers {
		if !g.IsUnnamed {
			continue
		}
		notes = append(notes, "A trace shows a handler only while it waits or is sampled, "+
			"so the unnamed requests may be of any.")
		if slices.ContainsFunc(p.Handlers, func(g *latency.Group) bool { return g.IsPartial }) {
			notes = append(notes, "A handler's p50 and p99 are of those that waited, and too high if only some do.")
		}
		var seen []string
		for _, name := range g.Seen[:min(len(g.Seen), 4)] {
			seen = append(seen, term.Escape(funcname.Short(name)))
		}
		if seen != nil {
			notes = append(notes, "Some were seen in "+strings.Join(seen, ", ")+".")
		}
	}
	return strings.Join(notes, " ")
}

// parts prints some accounts side by side. Each column adds up to its last line.
func (p *page) parts(titles []string, columns ...[]latency.Part) {
	const mostRows, least = 8, 0.02

	var lines []latency.Part // each with its largest share
	for _, part := range slices.Concat(columns...) {
		i := slices.IndexFunc(lines, func(l latency.Part) bool { return l.Doing == part.Doing })
		if i < 0 {
			lines = append(lines, part)
		} else if part.Share > lines[i].Share {
			lines[i] = part
		}
	}
	slices.SortStableFunc(lines, func(a, b latency.Part) int { return cmp.Compare(b.Share, a.Share) })
	lines = slices.DeleteFunc(lines[:min(len(lines), mostRows)], func(l latency.Part) bool { return l.Share < least })

	rows := [][]string{append([]string{"", ""}, titles...)}
	addRow := func(place, what string, counts func(latency.Doing) bool) {
		row := []string{place, what}
		for _, column := range columns {
			var seconds float64
			for _, part := range column {
				if counts(part.Doing) {
					seconds += part.Seconds
				}
			}
			row = append(row, unit.Seconds(seconds))
		}
		rows = append(rows, row)
	}
	shown := map[latency.Doing]bool{}
	for _, l := range lines {
		what := l.What
		if l.State == trace.Network && l.Calls >= 1.5 && l.Client != latency.Reply {
			what = serialCalls(l)
		}
		shown[l.Doing] = true
		addRow(placeInTable(l.Place), what, func(d latency.Doing) bool { return d == l.Doing })
	}
	addRow("", "all else", func(d latency.Doing) bool { return !shown[d] })
	addRow("", "in all", func(latency.Doing) bool { return true })

	for i, row := range term.Align(rows, "ll"+strings.Repeat("r", len(columns))) {
		if text := strings.Join(row, "   "); i == 0 || i > len(lines) {
			p.Println(p.Faint(text))
		} else if p.Println(text); lines[i-1].Behind != nil {
			p.Println(rows[0][0] + "     " + p.Faint(behindPhrase(lines[i-1])))
		}
	}
}

// placeInTable shortens a path from elsewhere to its last folder.
func placeInTable(at latency.Place) string {
	file := filepath.ToSlash(at.File)
	if dir := path.Dir(file); len(file) > 32 {
		file = path.Base(dir) + "/" + path.Base(file)
	}
	if file == "" {
		return "(no line)" // a blank would read as the line of the row above
	}
	return finding.Finding{File: at.File, Line: at.Line}.Place(file)
}
