package verify

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/finding/diagnostic"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/verify/behave"
)

// WriteMarkdown prints a summary for a pull request: the verdicts, what speaks against
// the change, and the measures that have moved with the lines responsible.
func (r *Report) WriteMarkdown(w io.Writer) error {
	const mostEntries, mostRows = 5, 12
	out, escape := bufio.NewWriter(w), compare.EscapeMarkdown
	fmt.Fprintf(out, "### %s\n\n", escape("hotpath verify: "+r.Title))
	for _, verdict := range r.Summary() {
		fmt.Fprintf(out, "- **%s:** %s\n", verdict[0], escape(verdict[1]))
	}
	entries := slices.DeleteFunc(r.entries(), func(e entry) bool { return e.label == string(behave.Same) })
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.gravity(), a.gravity()) })
	for _, e := range entries[:min(len(entries), mostEntries)] {
		e.writeMarkdown(out)
	}
	if len(entries) > mostEntries {
		fmt.Fprintf(out, "\nAnd %d more, which `hotpath verify` lists.\n", len(entries)-mostEntries)
	}
	if r.measured != nil {
		measured := *r.measured
		if len(r.Rows) > mostRows {
			measured.Rows, measured.IsExcerpt = compare.ChangesFirst(r.Rows)[:mostRows], true
			fmt.Fprintf(out, "\nThese are %d of %d measures, losses and gains first.\n", mostRows, len(r.Rows))
		}
		fmt.Fprintln(out)
		if err := measured.WriteMarkdown(out); err != nil {
			return err
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(out, "\n> Warning: %s\n", escape(warning.Message))
	}
	return out.Flush()
}

// gravity is 1 for what refuses the change.
func (e entry) gravity() int {
	if e.label == string(behave.Differs) || e.label == "fails" {
		return 1
	}
	return 0
}

func (e entry) writeMarkdown(out io.Writer) {
	const longest = 4000
	fmt.Fprintf(out, "\n**%s** %s\n", e.label, compare.EscapeMarkdown(e.heading))
	if len(e.sentences) > 0 {
		fmt.Fprintf(out, "\n%s\n", compare.EscapeMarkdown(strings.Join(e.sentences, " ")))
	}
	for _, l := range e.listings {
		fence := "```"
		for strings.Contains(l.text, fence) {
			fence += "`"
		}
		block := fmt.Sprintf("\n%s\n%s\n%[1]s\n", fence, term.Clip(term.EscapeLines(strings.TrimSpace(l.text)), longest))
		if l.caption != "" {
			block = "\n<details><summary>" + l.caption + "</summary>\n" + block + "\n</details>\n"
		}
		fmt.Fprint(out, block)
	}
}

// Diagnostics returns all that keeps the change from passing, for editors and code scanning.
func (r *Report) Diagnostics() (list []diagnostic.Diagnostic) {
	gating := *r
	gating.Outputs = slices.DeleteFunc(slices.Clone(r.Outputs), func(o compare.Output) bool {
		return o.Verdict == compare.Varies && o.Stream == compare.Stderr // a log may vary
	})
	for _, e := range gating.entries() {
		d := diagnostic.Diagnostic{ID: finding.ID(e.label, cmp.Or(e.function.Name, e.heading)), Level: diagnostic.Warning}
		d.Rule, d.About = "behaviour-unchecked", "a change that could not be compared with the old code"
		if e.gravity() > 0 {
			d.Rule, d.About, d.Level, d.Share = "behaviour-differs", "a change in behaviour", diagnostic.Error, 1
		} else if e.label == string(behave.Same) || e.label == "set aside" {
			continue
		}
		d.File, d.Line, d.Message = e.function.File, e.function.Line, e.heading
		if d.File != "" {
			d.Message = fmt.Sprintf("%s: %s.", cmp.Or(e.function.Name, d.File), e.label)
		}
		d.Message = finding.Sentences(d.Message, strings.Join(e.sentences, " "))
		if len(e.listings) > 0 {
			d.Message += "\n" + term.Clip(e.listings[0].text, 1000)
		}
		list = append(list, d)
	}
	return append(list, r.speedDiagnostics()...)
}

// speedDiagnostics puts a loss on the lines that cost more, or else on the first change.
func (r *Report) speedDiagnostics() (list []diagnostic.Diagnostic) {
	d := diagnostic.Diagnostic{Rule: "slower", About: "a change that makes code slower", Level: diagnostic.Error, Share: 1}
	if r.Speed == compare.Unsure && r.Behaviour() != behave.Differs {
		d = diagnostic.Diagnostic{Rule: "speed-unsure", About: "a change of unknown speed", Level: diagnostic.Warning}
	} else if r.Speed != compare.Worse {
		return nil
	}
	for _, l := range r.Lines {
		if r.Speed == compare.Worse && l.New > l.Old && !l.InOld {
			d.ID, d.File, d.Line = finding.ID(l.Function, l.Text, l.Benchmark, l.Unit), l.File, l.Line
			d.Message = fmt.Sprintf("In Benchmark%s, this line went from %s to %s %s.",
				l.Benchmark, unit.Number(l.Old), unit.Number(l.New), l.Unit)
			list = append(list, d)
		}
	}
	if list != nil {
		return list
	}
	d.ID, d.Message = finding.ID(d.Rule), fmt.Sprintf("The speed is %s: %s.", r.Speed, r.SpeedReason)
	if len(r.Functions) > 0 {
		d.File, d.Line = r.Functions[0].File, r.Functions[0].Line
	}
	return append(list, d)
}
