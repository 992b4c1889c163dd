package compare

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/sys/term"
)

// WriteText prints the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	palette := term.PaletteFor(w)
	return r.writeTables(w, func(title string) string { return palette.Strong(term.Escape(title)) }, func(t table) string { return t.text(palette) })
}

// WriteMarkdown prints the report for a pull request, with its warnings.
func (r *Report) WriteMarkdown(w io.Writer) error {
	err := r.writeTables(w, func(title string) string { return "**" + escapeMarkdown(title) + "**" }, table.markdown)
	for _, warning := range r.Warnings {
		if err == nil {
			_, err = io.WriteString(w, "\n> Warning: "+escapeMarkdown(warning.Message)+"\n")
		}
	}
	return err
}

func (r *Report) writeTables(w io.Writer, setTitle func(string) string, setTable func(table) string) error {
	var parts []string
	title := ""
	for _, t := range slices.Concat(r.tables(), r.lineTables()) {
		if t.title != title {
			title, parts = t.title, append(parts, setTitle(t.title)+"\n")
		}
		parts = append(parts, setTable(t))
	}
	if note := r.footnote(); note != "" {
		parts = append(parts, note+"\n")
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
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
				cell = escapeMarkdown(cell)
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

// escapeMarkdown keeps text from becoming markup, a table's cell or HTML. GitHub
// finds mentions, references and addresses even in escaped text, so an empty comment parts them.
func escapeMarkdown(text string) string {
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
