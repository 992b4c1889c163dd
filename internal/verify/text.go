package verify

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/verify/behave"
)

// An entry is one piece of evidence, as text and Markdown both show it.
type entry struct {
	label, heading string
	sentences      []string
	listings       []listing
	function       Function // if it is about one
}

// A listing is code or output, which is shown as it is.
type listing struct{ caption, text string }

func (r *Report) entries() (entries []entry) {
	for _, f := range r.Functions {
		entries = append(entries, f.entry())
	}
	for _, o := range r.Outputs {
		if o.Verdict != compare.Same {
			entries = append(entries, entry{label: string(o.Verdict), heading: o.String()})
		}
	}
	add := func(label string, tests []FailedTest, showsOutput bool) {
		const most = 5
		for i, t := range tests[:min(len(tests), most)] {
			e := entry{label: label, heading: sentence(t.String())}
			if showsOutput {
				e.listings = []listing{{text: t.Output}}
			}
			if i == most-1 && len(tests) > most {
				e.sentences = []string{fmt.Sprintf("The JSON lists %d more like it.", len(tests)-most)}
			}
			entries = append(entries, e)
		}
	}
	add("fails", r.Tests.Failed, true)
	add("unsure", r.Tests.Unsure, true)
	add("set aside", r.Tests.SetAside, false)
	return entries
}

func (f Function) entry() entry {
	e := entry{label: string(f.Verdict), heading: f.File, function: f}
	if f.Name != "" {
		e.heading = fmt.Sprintf("%s:%d  %s", f.File, f.Line, f.Name)
	}
	if len(f.Covers) > 0 {
		e.heading += ", for " + unit.Some(f.Covers)
	}
	e.sentences = f.Evidence()
	if x := f.Example; x != nil {
		e.listings = []listing{{text: sideBySide(x)}}
		if x.Test != "" {
			e.listings = append(e.listings, listing{"This test passes on the old code and fails on the new:", x.Test})
		}
	}
	return e
}

func sideBySide(x *behave.Example) string {
	indented := strings.NewReplacer("\n", "\n       ").Replace
	return x.Call + "\n  old: " + indented(x.Old) + "\n  new: " + indented(x.New)
}

// Brief gives the verdict and its evidence in a line, and an example in further ones.
func (f Function) Brief() []string {
	lines := []string{fmt.Sprintf("%s: %s. %s", cmp.Or(f.Name, f.File), f.Verdict, strings.Join(f.Evidence(), " "))}
	if f.Example != nil {
		for line := range strings.SplitSeq(sideBySide(f.Example), "\n") {
			lines = append(lines, "  "+strings.ReplaceAll(line, "\t", "    "))
		}
	}
	return lines
}

// Evidence says in sentences what the verdict rests on.
func (f Function) Evidence() (sentences []string) {
	if f.Reason != "" {
		sentences = append(sentences, sentence(f.Reason))
	}
	if f.Verdict == behave.Differs || f.Inputs == 0 {
		return sentences
	}
	agreed := "Old and new agree on " + unit.Count(f.Inputs, "input")
	if f.LinesChanged > 0 {
		agreed += fmt.Sprintf(", which ran %d of %s", f.LinesRun, unit.Count(f.LinesChanged, "changed line"))
	}
	sentences = append(sentences, agreed+".")
	var places []string
	for _, line := range f.NotRun {
		places = append(places, fmt.Sprintf("%s:%d", line.File, line.Line))
	}
	if len(places) > 0 {
		sentences = append(sentences, "Never run: "+unit.Some(places)+".")
	}
	return sentences
}

func sentence(text string) string {
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// Summary returns the verdicts, each after its subject.
func (r *Report) Summary() [][2]string {
	counts := map[behave.Verdict]int{}
	for _, f := range r.Functions {
		counts[f.Verdict]++
	}
	var grounds []string
	if len(r.Tests.Failed) > 0 {
		grounds = append(grounds, "a test newly fails")
	}
	all := unit.Count(len(r.Functions), "change")
	if n := counts[behave.Differs]; n > 0 {
		grounds = append(grounds, fmt.Sprintf("in %d of %s", n, all))
	}
	if n := counts[behave.Unchecked]; n > 0 {
		grounds = append(grounds, fmt.Sprintf("%d of %s could not be checked", n, all))
	}
	if len(r.Functions) == 0 {
		grounds = append(grounds, "no function has changed")
	} else if counts[behave.Same] == len(r.Functions) {
		grounds = append(grounds, unit.Count(len(r.Functions), "function")+" compared")
	}
	if len(r.Outputs) > 0 {
		grounds = append(grounds, "the program's output and status: "+string(r.programVerdict()))
	}
	behaviour := fmt.Sprintf("%s (%s)", r.Behaviour(), strings.Join(grounds, "; "))
	speed := fmt.Sprintf("%s (%s)", r.Speed, r.SpeedReason)
	if r.Workload != "" {
		speed = fmt.Sprintf("%s, on %s (%s)", r.Speed, r.Workload, r.SpeedReason)
	}
	return [][2]string{{"Behaviour", behaviour}, {"Tests", r.Tests.summary()}, {"Speed", speed}}
}

func (t Tests) summary() string {
	text := "pass in " + unit.Count(t.Packages, "package")
	switch {
	case t.Packages == 0 && len(t.Failed) == 0:
		text = "none ran"
	case len(t.Failed) > 0:
		text = fmt.Sprintf("%d newly failing", len(t.Failed))
	case len(t.Unsure) > 0:
		text = fmt.Sprintf("%d may be newly flaky", len(t.Unsure))
	}
	if len(t.SetAside) > 0 {
		text += fmt.Sprintf(", with %d set aside", len(t.SetAside))
	}
	if len(t.Altered) > 0 {
		text += "; the old tests ran too, as the change alters " + unit.Some(t.Altered)
	}
	return text
}

// WriteText prints the report for a terminal, with the verdicts last.
func (r *Report) WriteText(w io.Writer) error {
	const indent = "           "
	out, palette := bufio.NewWriter(w), term.PaletteFor(w)
	fmt.Fprint(out, term.Escape(sentence("verifying "+r.Title)), "\n\n")
	for _, e := range r.entries() {
		label := fmt.Sprintf("%-*s", len(indent), e.label)
		if e.gravity() > 0 {
			label = palette.Hot(label)
		}
		fmt.Fprintln(out, label+palette.Strong(term.Escape(e.heading)))
		for _, line := range term.Wrap(term.Escape(strings.Join(e.sentences, " ")), 100-len(indent)) {
			fmt.Fprintln(out, indent+line)
		}
		for _, l := range e.listings {
			fmt.Fprintln(out)
			if l.caption != "" {
				fmt.Fprint(out, indent, l.caption, "\n\n")
			}
			for line := range strings.SplitSeq(term.EscapeLines(strings.TrimSpace(l.text)), "\n") {
				fmt.Fprintln(out, strings.TrimRight(indent+"  "+line, " "))
			}
		}
		fmt.Fprintln(out)
	}
	if r.measured != nil {
		if err := cmp.Or(out.Flush(), r.measured.WriteText(w)); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	for _, verdict := range r.Summary() {
		fmt.Fprintf(out, "%-*s%s\n", len(indent), verdict[0], term.Escape(verdict[1]))
	}
	return out.Flush()
}
