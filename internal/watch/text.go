package watch

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/explain"
	"example.com/hotpath/internal/term"
	"example.com/hotpath/internal/unit"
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
			fmt.Fprintln(out, "\n"+palette.Strong("Memory of "+term.Escape(t.name)+":"), heading, "at", t.MemoryTime.Format(time.DateTime))
			fmt.Fprintln(out, "  ", strings.Join(parts, "\n   "))
			shown++
		}
	}
	if len(r.Findings) == 0 {
		fmt.Fprintln(out, "\nNo line was seen to grow steadily.")
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return r.writeFindings(w, inFull)
}

func (r *Report) headline() string {
	if t := r.Targets[0]; r.event != "" {
		return strings.TrimSuffix(fmt.Sprintf("%s %s after %s: %s", t.name, r.event, formatTime(r.Seconds), withoutAdvice(t.Error)), ": ")
	}
	all := r.sum()
	text := fmt.Sprintf("Watched %s for %s: %s", unit.Count(len(r.Targets), "target"), formatTime(r.Seconds), unit.Count(all.Snapshots, "snapshot"))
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
	var distinct []explain.Finding
	var targets []int
	for _, f := range r.Findings {
		i := slices.IndexFunc(distinct, func(d explain.Finding) bool { return d.Rule == f.Rule && d.File == f.File && d.Line == f.Line })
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
	err := explain.WriteFindings(w, distinct, inFull)
	if err == nil && r.event != "" {
		_, err = fmt.Fprintln(w)
	}
	return err
}
