package explain

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// WriteSummary prints what is not about one line: benchmarks, requests, causes and remarks.
func (r Report) WriteSummary(w io.Writer) error {
	p := page{r, finding.NewPage(w)}
	p.benchmarks()
	p.changes()
	p.requests()
	p.summary()
	p.memory()
	if r.liveHeap != "" {
		p.Println("")
		p.Paragraph("", "", r.liveHeap)
	}
	p.remarks()
	return p.Flush()
}

// WriteText prints the summary, the first findings in full, and a few more a line each.
func (r Report) WriteText(w io.Writer, inFull int) error {
	const briefly = 7
	if err := r.WriteSummary(w); err != nil {
		return err
	}
	p := finding.NewPage(w)
	inFull = min(inFull, len(r.Findings))
	for i, f := range r.Findings[:inFull] {
		p.Full(i+1, f.Finding)
		if f.Fixable && r.FixCommand != "" {
			p.Println("   " + p.Faint(term.Escape(r.FixCommand)+"   tries this change and measures it"))
		}
	}
	rest := r.Findings[inFull:]
	p.Brief(inFull+1, withoutMatches(rest[:min(len(rest), briefly)]))
	switch {
	case len(r.Findings) == 0:
		p.Println("\nNo line of your code has a cost that could be measured.")
	case len(rest) > briefly:
		p.Println(p.Faint(fmt.Sprintf("\nAnd %d more. %s %d shows all in full.",
			len(rest)-briefly, cmp.Or(r.InFullFlag, "-n"), len(r.Findings))))
	}
	return p.Flush()
}

// A page is a report on its way to the screen.
type page struct {
	Report
	*finding.Page
}

func (p *page) benchmarks() {
	const shown = 8
	list := p.Benchmarks
	if len(list) > shown+1 {
		list = list[:shown]
	}
	manyPackages := slices.ContainsFunc(p.Benchmarks, func(b recording.Benchmark) bool {
		return b.Package != list[0].Package
	})
	var rows [][]string
	for _, b := range list {
		name := b.Name
		if manyPackages {
			name = path.Base(b.Package) + "." + name
		}
		rows = append(rows, []string{
			term.Escape(name), unit.Number(b.NsPerOp) + " ns/op", unit.Number(b.BytesPerOp) + " B/op",
			unit.Number(b.AllocsPerOp) + " allocs/op",
		})
	}
	for _, row := range term.Align(rows, "lrrr") {
		p.Println(strings.Join(row, "   "))
	}
	if more := len(p.Benchmarks) - len(list); more > 0 {
		p.Println(p.Faint(fmt.Sprintf("and %d more benchmarks; -bench REGEXP picks some", more)))
	}
	if len(list) > 0 {
		p.Println("")
	}
}

func (p *page) summary() {
	var causes []string
	for _, c := range p.Summary.Causes {
		if c.Share >= 0.01 {
			causes = append(causes, fmt.Sprintf("%s\u00a0%.0f%%", c.Cause, c.Share*100))
		}
	}
	if len(causes) > 0 {
		p.Paragraph("", term.Escape(p.Summary.Of)+" by cause:", strings.Join(causes, "\u00a0· "))
	}

	var notes []string
	if own := p.Own; len(own) > 0 {
		if shown := 4; len(own) > shown {
			own = append(own[:shown:shown], fmt.Sprintf("%d more", len(own)-shown))
		}
		notes = append(notes, "Your code: "+term.Escape(strings.Join(own, ", "))+".")
	}
	if p.Summary.Outside >= 0.02 {
		notes = append(notes, unit.Share(p.Summary.Outside)+" is outside it.")
	}
	if p.Summary.InTests >= 0.02 {
		notes = append(notes, unit.Share(p.Summary.InTests)+" is in test code.")
	}
	if strings.HasSuffix(p.waitNoun, "wall time") {
		notes = append(notes, "Wall time is summed over all goroutines or threads, whether they run or wait.")
	}
	if p.Summary.Idle >= 0.005 {
		notes = append(notes,
			unit.Share(p.Summary.Idle)+" of the "+strings.TrimPrefix(p.waitNoun, "non-idle ")+" is idle, and is left out.")
	}
	if len(p.Benchmarks) > 1 {
		notes = append(notes, "Each benchmark weighs the same.")
	}
	p.Note("", strings.Join(notes, " "))
}

func (p *page) memory() {
	if p.Memory == nil {
		return
	}
	heading, parts := p.Memory.Table()
	if p.MemoryIsMean {
		heading += ", as a mean over the range"
	}
	p.Println("\n" + p.Strong("Memory:") + " " + heading)
	for _, part := range parts {
		p.Println("   " + part)
	}
}

func (p *page) remarks() {
	for _, r := range p.Remarks {
		p.Println("")
		p.Paragraph("", r.Rule+":", term.Escape(r.Why+" "+r.Advice))
	}
}
