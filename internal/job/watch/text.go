package watch

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// WriteText prints the targets, the first findings in full, and the others a line each.
func (r *Report) WriteText(w io.Writer, inFull int) error {
	const mostBreakdowns = 3

	out, palette := bufio.NewWriter(w), term.PaletteFor(w)
	fmt.Fprintln(out, palette.Strong(term.Escape(r.headline())))
	if r.event == "" {
		fmt.Fprintln(out)
		for _, line := range table(r.Targets) {
			fmt.Fprintln(out, term.Escape(line))
		}
	}
	shown := 0
	for _, t := range r.Targets {
		leaks := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Instance == t.Instance })
		if t.Memory != nil && shown < mostBreakdowns && (leaks || len(r.Targets) <= mostBreakdowns) {
			heading, parts := t.Memory.Table()
			fmt.Fprintln(out, "\n"+palette.Strong("Memory of "+term.Escape(t.name)+":"),
				heading, "at", t.MemoryTime.Format(time.DateTime))
			fmt.Fprintln(out, "  ", strings.Join(parts, "\n   "))
			shown++
		}
	}
	switch undecided := r.Undecided(); {
	case len(r.Findings) > 0:
	case undecided != "":
		fmt.Fprintln(out, "\nThis watch cannot tell whether there is a leak.", term.Escape(undecided)+".")
	case len(r.Growth) > 0:
		fmt.Fprintln(out, "\nSome lines grew, but none kept growing steadily.")
	default:
		fmt.Fprintln(out, "\nNo line was seen to grow steadily.")
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if err := r.writeFindings(w, inFull); err != nil {
		return err
	}
	r.writeGrowth(out, palette)
	if r.event != "" {
		fmt.Fprintln(out)
	}
	return out.Flush()
}

func (r *Report) writeGrowth(out *bufio.Writer, palette term.Palette) {
	const most = 10

	if len(r.Growth) > 0 {
		fmt.Fprintln(out, "\n"+palette.Strong("Growth that is no finding:"))
	}
	for _, g := range r.Growth[:min(most, len(r.Growth))] {
		head := fmt.Sprintf("%s:%d  %s  +%s", g.File, g.Line, funcname.Short(g.Function), g.format(g.To-g.From))
		if len(r.Targets) > 1 {
			head += "  in " + g.targetName
		}
		fmt.Fprintf(out, "   %s\n      %s\n", term.Escape(head), g.describe())
	}
	if more := len(r.Growth) - most; more > 0 {
		fmt.Fprintf(out, "   and %d more, which -json lists\n", more)
	}
}

func (r *Report) headline() string {
	if t := r.Targets[0]; r.event != "" {
		return strings.TrimSuffix(
			fmt.Sprintf("%s %s after %s: %s", t.name, r.event, formatTime(r.Seconds), withoutAdvice(t.Error)), ": ")
	}
	all := r.sum()
	text := fmt.Sprintf("Watched %s for %s: %s", unit.Count(len(r.Targets), "target"),
		formatTime(r.Seconds), unit.Count(all.Snapshots, "snapshot"))
	switch {
	case all.Spooled > 0:
		return fmt.Sprintf("%s, %d saved, %d in the spool, %d lost.", text, all.Saved, all.Spooled, all.Lost)
	case all.Saved+all.Lost == 0:
		return text + ", not kept."
	}
	return fmt.Sprintf("%s, %d saved, %d lost.", text, all.Saved, all.Lost)
}

// writeFindings shows a line once, for the target in which it leaks fastest.
func (r *Report) writeFindings(w io.Writer, inFull int) error {
	var distinct []finding.Finding
	var targets []int
	for _, f := range r.Findings {
		i := slices.IndexFunc(distinct, func(d finding.Finding) bool {
			return d.Rule == f.Rule && d.File == f.File && d.Line == f.Line
		})
		if i < 0 {
			i, distinct, targets = len(distinct), append(distinct, f.Finding), append(targets, 0)
		}
		targets[i]++
	}
	for i, n := range targets {
		if n > 1 {
			distinct[i].Advice += fmt.Sprintf(" The line leaks in %s too; -json lists them.", unit.Count(n-1, "other target"))
		}
	}
	page := finding.NewPage(w)
	inFull = min(inFull, len(distinct))
	for i, f := range distinct[:inFull] {
		page.Full(i+1, f)
	}
	page.Brief(inFull+1, distinct[inFull:])
	return page.Flush()
}
