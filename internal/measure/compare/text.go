package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/sys/term"
)

// WriteText prints the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	palette := term.PaletteFor(w)
	parts := r.setTables(
		func(title string) string { return palette.Strong(term.Escape(title)) },
		func(t table) string { return t.text(palette) })
	for _, note := range r.footnotes() {
		parts = append(parts, term.Escape(note)+"\n")
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// WriteMarkdown prints the report for a pull request: the result of a gate, the tables and the warnings.
func (r *Report) WriteMarkdown(w io.Writer) error {
	bold := func(text string) string { return "**" + EscapeMarkdown(text) + "**" }
	var parts []string
	if r.Gate != nil {
		parts = append(parts, bold(r.Gate.Summary())+"\n")
		if list := objectionList(r.Gate); list != "" {
			parts = append(parts, list)
		}
	}
	parts = append(parts, r.setTables(bold, table.markdown)...)
	for _, note := range r.footnotes() {
		parts = append(parts, EscapeMarkdown(note)+"\n")
	}
	for _, warning := range r.Warnings {
		parts = append(parts, "> Warning: "+EscapeMarkdown(warning.Message)+"\n")
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// objectionList returns the first objections, unless the summary has said it all.
func objectionList(d *Decision) (list string) {
	const most = 10
	for _, o := range d.Objections[:min(len(d.Objections), most)] {
		if o.Message != d.Message {
			list += "- " + string(o.Outcome) + ": " + EscapeMarkdown(o.Message) + "\n"
		}
	}
	if len(d.Objections) > most {
		list += fmt.Sprintf("- and %d more\n", len(d.Objections)-most)
	}
	return list
}

func (r *Report) setTables(setTitle func(string) string, setTable func(table) string) (parts []string) {
	title := ""
	for _, t := range slices.Concat(r.tables(), r.lineTables()) {
		if t.title != title {
			title, parts = t.title, append(parts, setTitle(t.title)+"\n")
		}
		parts = append(parts, setTable(t))
	}
	return parts
}

func (t table) headings() (cells []string) {
	for _, c := range t.columns {
		cells = append(cells, c.heading)
	}
	return cells
}

func (t table) text(palette term.Palette) string {
	rows := append([][]string{t.headings()}, t.rows...)
	widths := make([]int, len(t.columns))
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(term.Escape(cell)))
		}
	}
	var text strings.Builder
	for n, cells := range rows {
		var line strings.Builder
		for i, cell := range cells {
			cell = term.Escape(cell)
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			switch c := t.columns[i]; {
			case n == 0, c.heading == "":
				cell = palette.Faint(cell)
			case c.kind == verdicts && cell == string(Worse):
				cell = palette.Hot(cell)
			case c.kind == verdicts && cell == string(Better):
				cell = palette.Strong(cell)
			}
			if t.columns[i].kind == numbers {
				line.WriteString(padding + cell + "  ")
			} else {
				line.WriteString(cell + padding + "  ")
			}
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}

func (t table) markdown() string {
	var text strings.Builder
	for n, cells := range append([][]string{t.headings()}, t.rows...) {
		for i, cell := range cells {
			switch kind := t.columns[i].kind; {
			case kind == names:
				cell = EscapeMarkdown(cell)
			case kind == verdicts && (cell == string(Worse) || cell == string(Better)):
				cell = "**" + cell + "**"
			}
			text.WriteString("| " + cell + " ")
		}
		text.WriteString("|\n")
		if n == 0 {
			for _, c := range t.columns {
				text.WriteString([...]string{names: "|---", numbers: "|--:", verdicts: "|---"}[c.kind])
			}
			text.WriteString("|\n")
		}
	}
	return text.String()
}

// EscapeMarkdown keeps text from becoming markup, a table's cell or HTML. GitHub
// finds mentions, references and addresses even in escaped text, so an empty comment parts them.
func EscapeMarkdown(text string) string {
	var escaped strings.Builder
	text = term.Escape(text)
	for i, r := range text {
		switch {
		case strings.ContainsRune("\\`*_[]<>|&~$!", r):
			escaped.WriteString(`\` + string(r))
		case r == '@', r == '#', strings.HasPrefix(text[i:], "://"):
			escaped.WriteString(string(r) + "<!---->")
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
