package finding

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

// A Page is findings on their way to the screen. All text from a profile or from
// source goes through term.Escape.
type Page struct {
	term.Palette
	out   *bufio.Writer
	width int
}

// NewPage returns a page that fits w. It must be flushed.
func NewPage(w io.Writer) *Page {
	const widest = 100
	return &Page{out: bufio.NewWriter(w), Palette: term.PaletteFor(w), width: min(cmp.Or(term.Width(w), widest), widest)}
}

// Flush writes what is left, and returns the first error.
func (p *Page) Flush() error { return p.out.Flush() }

// Println prints a line as it is.
func (p *Page) Println(line string) { fmt.Fprintln(p.out, strings.TrimRight(line, " ")) }

// Note wraps text, and prints it faintly.
func (p *Page) Note(indent, text string) {
	for _, line := range term.Wrap(text, p.width-len(indent)) {
		p.Println(indent + p.Faint(line))
	}
}

// Paragraph wraps a label, which may be empty, and the text that follows it.
func (p *Page) Paragraph(indent, label, text string) {
	for _, line := range term.Wrap(label+" "+text, p.width-len(indent)) {
		if rest, ok := strings.CutPrefix(line, label); ok && label != "" {
			line, label = p.Strong(label)+rest, ""
		}
		p.Println(indent + strings.ReplaceAll(line, "\u00a0", " "))
	}
}

// Full prints a finding with its code, reason and advice.
func (p *Page) Full(rank int, f Finding) {
	title := fmt.Sprintf("%-2d %s  %s", rank, f.Place(f.File), f.shortName())
	shares := term.Escape(strings.Join(f.Costs, " · "))
	gap := p.width - utf8.RuneCountInString(title+shares)
	p.Println("")
	if gap >= 2 {
		p.Println(p.Strong(title) + strings.Repeat(" ", gap) + p.Hot(shares))
	} else {
		p.Println(p.Strong(title) + "\n   " + p.Hot(shares))
	}
	p.Println("")
	if f.Source != nil {
		p.excerpt(f)
		p.Println("")
	}
	p.Paragraph("   ", "", term.Escape(f.Reason))
	p.Note("   ", term.Escape(f.Evidence))
	p.Println("")
	p.Paragraph("   ", f.Label()+":", term.Escape(cmp.Or(f.Advice, "No rule knows a remedy for this.")))
}

// excerpt prints the statement between the lines before and after it.
func (p *Page) excerpt(f Finding) {
	first, last := max(1, f.Line-1), min(len(f.Source.Lines), f.EndLine+1)
	lines := slices.Clone(f.Source.Lines[first-1 : last])
	indent := p.width
	for i, line := range lines {
		lines[i] = term.Escape(strings.ReplaceAll(line, "\t", "    "))
		if text := strings.TrimLeft(lines[i], " "); text != "" {
			indent = min(indent, len(lines[i])-len(text))
		}
	}
	for i, line := range lines {
		text := term.Clip(line[min(indent, len(line)):], p.width-10)
		switch number := first + i; {
		case f.marks(number):
			p.Println(fmt.Sprintf("%s%5d │ %s", p.Hot(" >"), number, text))
		case f.Covers(f.File, number):
			p.Println(fmt.Sprintf("%7d │ %s", number, text))
		case text != "":
			p.Println(p.Faint(fmt.Sprintf("%7d │ %s", number, text)))
		}
	}
}

// marks reports whether a line starts the finding, or is one of its costly ones.
func (f Finding) marks(line int) bool {
	if line == f.Line || slices.Contains(f.Marked, line) {
		return true
	}
	return slices.ContainsFunc(f.Lines, func(l Line) bool { return l.Line == line && f.Covers(l.File, line) })
}

// Brief prints findings a line each.
func (p *Page) Brief(firstRank int, findings []Finding) {
	var rows [][]string
	for i, f := range findings {
		rows = append(rows, []string{
			fmt.Sprintf("%-2d %s", firstRank+i, f.Place(path.Base(f.File))), term.Escape(f.Costs[0]), f.Label(),
		})
	}
	for i, row := range term.Align(rows, "lll") {
		if i == 0 {
			p.Println("")
		}
		f := findings[i]
		code := f.shortName()
		if f.Source != nil {
			code = term.Escape(strings.Join(strings.Fields(strings.Join(f.Source.Lines[f.Line-1:f.EndLine], " ")), " "))
		}
		line := strings.Join(row, "  ") + "  "
		p.Println(line + p.Faint(term.Clip(code, p.width-utf8.RuneCountInString(line))))
	}
}

// Place gives the first line under a name for its file, escaped for a terminal.
func (f Finding) Place(file string) string {
	switch {
	case f.File == "":
		return "?"
	case f.Line == 0:
		return term.Escape(file)
	}
	return fmt.Sprintf("%s:%d", term.Escape(file), f.Line)
}

func (f Finding) shortName() string { return term.Clip(term.Escape(funcname.Short(f.Function)), 80) }
