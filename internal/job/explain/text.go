package explain

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/sys/term"
)

// WriteText prints the summary, the first findings in full, and a few more a line each.
func (r Report) WriteText(w io.Writer, inFull int) error {
	const briefly = 7
	p := newPage(r, w)
	p.benchmarks()
	p.changes()
	p.summary()
	p.memory()
	if r.liveHeap != "" {
		p.println("")
		p.paragraph("", "", r.liveHeap)
	}
	p.remarks()
	inFull = min(inFull, len(r.Findings))
	for i, f := range r.Findings[:inFull] {
		p.finding(i+1, f)
	}
	rest := r.Findings[inFull:]
	p.brief(inFull+1, rest[:min(len(rest), briefly)])
	switch {
	case len(r.Findings) == 0:
		p.println("\nNo line of your code has a cost that could be measured.")
	case len(rest) > briefly:
		p.println(p.Faint(fmt.Sprintf("\nAnd %d more. %s %d shows all in full.", len(rest)-briefly, cmp.Or(r.InFullFlag, "-n"), len(r.Findings))))
	}
	return p.out.Flush()
}

// A page is a report on its way to the screen. All text from a profile or from
// source goes through term.Escape.
type page struct {
	Report
	term.Palette
	out   *bufio.Writer
	width int
}

func newPage(r Report, w io.Writer) *page {
	const widest = 100
	return &page{Report: r, out: bufio.NewWriter(w), Palette: term.PaletteFor(w), width: min(cmp.Or(term.Width(w), widest), widest)}
}

func (p *page) println(line string) { fmt.Fprintln(p.out, strings.TrimRight(line, " ")) }

func (p *page) benchmarks() {
	const shown = 8
	list := p.Benchmarks
	if len(list) > shown+1 {
		list = list[:shown]
	}
	manyPackages := slices.ContainsFunc(p.Benchmarks, func(b Benchmark) bool { return b.Package != list[0].Package })
	var rows [][]string
	for _, b := range list {
		name := b.Name
		if manyPackages {
			name = path.Base(b.Package) + "." + name
		}
		rows = append(rows, []string{term.Escape(name), number(b.NsPerOp) + " ns/op", number(b.BytesPerOp) + " B/op", number(b.AllocsPerOp) + " allocs/op"})
	}
	for _, row := range align(rows, "lrrr") {
		p.println(strings.Join(row, "   "))
	}
	if more := len(p.Benchmarks) - len(list); more > 0 {
		p.println(p.Faint(fmt.Sprintf("and %d more benchmarks; -bench REGEXP picks some", more)))
	}
	if len(list) > 0 {
		p.println("")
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
		p.paragraph("", term.Escape(p.Summary.Of)+" by cause:", strings.Join(causes, "\u00a0· "))
	}

	var notes []string
	if own := p.Own; len(own) > 0 {
		if shown := 4; len(own) > shown {
			own = append(own[:shown:shown], fmt.Sprintf("%d more", len(own)-shown))
		}
		notes = append(notes, "Your code: "+term.Escape(strings.Join(own, ", "))+".")
	}
	if p.Summary.Outside >= 0.02 {
		notes = append(notes, percent(p.Summary.Outside)+" is outside it.")
	}
	if p.Summary.InTests >= 0.02 {
		notes = append(notes, percent(p.Summary.InTests)+" is in test code.")
	}
	if strings.HasSuffix(p.nouns[wait], "wall time") {
		notes = append(notes, "Wall time is summed over all goroutines or threads, whether they run or wait.")
	}
	if p.Summary.Idle >= 0.005 {
		notes = append(notes, percent(p.Summary.Idle)+" of the "+strings.TrimPrefix(p.nouns[wait], "non-idle ")+" is idle, and is left out.")
	}
	if len(p.Benchmarks) > 1 {
		notes = append(notes, "Each benchmark weighs the same.")
	}
	for _, line := range wrap(strings.Join(notes, " "), p.width) {
		p.println(p.Faint(line))
	}
}

func (p *page) memory() {
	if p.Memory == nil {
		return
	}
	heading, parts := p.Memory.Table()
	if p.MemoryIsMean {
		heading += ", as a mean over the range"
	}
	p.println("\n" + p.Strong("Memory:") + " " + heading)
	for _, part := range parts {
		p.println("   " + part)
	}
}

func (p *page) remarks() {
	for _, r := range p.Remarks {
		p.println("")
		p.paragraph("", r.Rule+":", term.Escape(r.Why+" "+r.Advice))
	}
}

func (p *page) finding(rank int, f Finding) {
	title := fmt.Sprintf("%-2d %s  %s", rank, f.place(f.File), f.shortName())
	shares := strings.Join(p.shares(f), " · ")
	gap := p.width - utf8.RuneCountInString(title+shares)
	p.println("")
	if gap >= 2 {
		p.println(p.Strong(title) + strings.Repeat(" ", gap) + p.Hot(shares))
	} else {
		p.println(p.Strong(title) + "\n   " + p.Hot(shares))
	}
	p.println("")
	if f.source != nil {
		p.excerpt(f)
		p.println("")
	}
	p.paragraph("   ", "", term.Escape(f.reason))
	for _, line := range wrap(term.Escape(f.evidence), p.width-3) {
		p.println("   " + p.Faint(line))
	}
	p.println("")
	p.paragraph("   ", f.Label()+":", term.Escape(f.Advice))
	if p.Hint == nil {
		return
	}
	if hint := p.Hint(f); hint != "" {
		p.println("   " + p.Faint(term.Escape(hint)))
	}
}

// Label returns the rule of a finding, or else its cause.
func (f Finding) Label() string { return cmp.Or(f.Rule, f.Cause.String()) }

// shares returns a finding's shares that are worth a mention, its leading one first.
func (p *page) shares(f Finding) []string {
	if f.cost != "" {
		return []string{f.cost}
	}
	if f.Goroutines > 0 {
		return []string{number(float64(f.Goroutines)) + " goroutines"}
	}
	values := [resourceCount]float64{f.Share.CPU, f.Share.AllocBytes, f.Share.AllocObjects, f.Share.Wait}
	memory := allocBytes
	if f.leading == allocObjects || f.leading != allocBytes && values[allocObjects] > values[allocBytes] {
		memory = allocObjects
	}
	var shares []string
	for i, r := range []resource{f.leading, cpu, memory, wait} {
		if i == 0 || r != f.leading && values[r] >= 0.005 {
			shares = append(shares, percent(values[r])+" of "+term.Escape(p.nouns[r]))
		}
	}
	return shares
}

// excerpt prints the statement between the lines before and after it.
func (p *page) excerpt(f Finding) {
	first, last := max(1, f.Line-1), min(len(f.source.Lines), f.EndLine+1)
	lines := slices.Clone(f.source.Lines[first-1 : last])
	indent := p.width
	for i, line := range lines {
		lines[i] = term.Escape(strings.ReplaceAll(line, "\t", "    "))
		if text := strings.TrimLeft(lines[i], " "); text != "" {
			indent = min(indent, len(lines[i])-len(text))
		}
	}
	for i, line := range lines {
		text := clip(line[min(indent, len(line)):], p.width-10)
		switch number := first + i; {
		case f.marks(number):
			p.println(fmt.Sprintf("%s%5d │ %s", p.Hot(" >"), number, text))
		case f.Line <= number && number <= f.EndLine:
			p.println(fmt.Sprintf("%7d │ %s", number, text))
		case text != "":
			p.println(p.Faint(fmt.Sprintf("%7d │ %s", number, text)))
		}
	}
}

// marks reports whether a line starts the finding, or is one of its costly ones.
func (f Finding) marks(line int) bool {
	return line == f.Line || slices.Contains(f.suspects, line) || f.Line < line && line <= f.EndLine && slices.ContainsFunc(f.Lines, func(l Line) bool { return l.File == f.File && l.Line == line })
}

func (p *page) brief(firstRank int, findings []Finding) {
	var rows [][]string
	for i, f := range findings {
		rows = append(rows, []string{fmt.Sprintf("%-2d %s", firstRank+i, f.place(path.Base(f.File))), p.shares(f)[0], f.Label()})
	}
	for i, row := range align(rows, "lll") {
		if i == 0 {
			p.println("")
		}
		f := findings[i]
		code := f.shortName()
		if f.source != nil {
			code = term.Escape(strings.Join(strings.Fields(strings.Join(f.source.Lines[f.Line-1:f.EndLine], " ")), " "))
		}
		line := strings.Join(row, "  ") + "  "
		p.println(line + p.Faint(clip(code, p.width-utf8.RuneCountInString(line))))
	}
}

func (f Finding) place(file string) string {
	switch {
	case f.File == "":
		return "?"
	case f.Line == 0:
		return term.Escape(file)
	}
	return fmt.Sprintf("%s:%d", term.Escape(file), f.Line)
}

func (f Finding) shortName() string { return clip(term.Escape(funcname.Short(f.Function)), 80) }

// paragraph wraps a label, which may be empty, and the text that follows it.
func (p *page) paragraph(indent, label, text string) {
	for _, line := range wrap(label+" "+text, p.width-len(indent)) {
		if rest, ok := strings.CutPrefix(line, label); ok && label != "" {
			line, label = p.Strong(label)+rest, ""
		}
		p.println(indent + strings.ReplaceAll(line, "\u00a0", " "))
	}
}
