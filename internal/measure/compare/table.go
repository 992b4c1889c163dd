package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// A table is a part of a report in words, to be set as text or as Markdown.
type table struct {
	title   string
	columns []column
	rows    [][]string
}

type column struct {
	heading string
	kind    columnKind
}

type columnKind int

const (
	names columnKind = iota // text of the user's
	numbers
	verdicts
)

// tables returns one table for each unit. A lone benchmark, command or load gets one for all of its units.
func (r *Report) tables() (tables []table) {
	subjects := groupBy(r.Rows, Row.subject)
	if len(subjects) == len(groupBy(r.Rows, func(row Row) string { return row.Source })) {
		for _, rows := range subjects {
			t := r.newTable(rows[0].Source, rows[0].Name)
			for _, row := range rows {
				t.rows = append(t.rows, r.cells(row.Unit.Name, row))
			}
			tables = append(tables, t.withoutEmptyColumns())
		}
		return tables
	}
	severalPackages := len(groupBy(r.Rows, func(row Row) string { return row.Package })) > 1
	for _, rows := range r.byUnit() {
		t := r.newTable(rows[0].Source, rows[0].Unit.Name)
		for _, row := range rows {
			label := row.Name
			if severalPackages && row.Package != "" {
				label = row.Package + "." + row.Name
			}
			t.rows = append(t.rows, r.cells(label, row))
		}
		if mean, _ := meanOf(rows); mean.Rows > 1 && r.Old != "" && !r.OfCommands && !r.IsExcerpt {
			label := "geometric mean"
			if mean.Rows < len(rows) {
				label += " of " + strconv.Itoa(mean.Rows)
			}
			t.rows = append(t.rows, []string{label, FormatValue(mean.Old, mean.Unit), "", FormatValue(mean.New, mean.Unit), "", formatChange(mean.Ratio), "", "", ""})
		}
		tables = append(tables, t.withoutEmptyColumns())
	}
	return tables
}

func (r *Report) newTable(source, heading string) table {
	if r.Old == "" {
		return table{columns: []column{{heading, names}, {"median", numbers}, {"spread", numbers}, {"interval", numbers}, {"runs", numbers}}}
	}
	return table{title: fmt.Sprintf("old: %s   new: %s", r.Old, cmp.Or(source, r.New)), columns: []column{
		{heading, names}, {"old", numbers}, {"", numbers}, {"new", numbers}, {"", numbers},
		{"change", numbers}, {"interval", numbers}, {"p", numbers}, {"verdict", verdicts},
	}}
}

func (r *Report) cells(label string, row Row) []string {
	interval := row.formatInterval()
	if row.Old.AtMost || row.New.AtMost {
		interval = unknown
	}
	if r.Old == "" {
		return []string{label, row.New.format(row.Unit), row.New.formatSpread(), interval, strconv.Itoa(row.New.Runs)}
	}
	p := ""
	if isFinite(row.P) {
		p = fmt.Sprintf("%.3f", row.P)
	}
	return []string{
		label, row.Old.format(row.Unit), row.Old.formatSpread(), row.New.format(row.Unit), row.New.formatSpread(),
		formatChange(row.Ratio), interval, p, string(row.Verdict),
	}
}

func (t table) withoutEmptyColumns() table {
	for i := len(t.columns) - 1; i > 0; i-- {
		if !slices.ContainsFunc(t.rows, func(cells []string) bool { return cells[i] != "" }) {
			t.columns = slices.Delete(t.columns, i, i+1)
			for j, cells := range t.rows {
				t.rows[j] = slices.Delete(cells, i, i+1)
			}
		}
	}
	return t
}

// lineTables returns a table of the lines responsible for each benchmark and unit.
func (r *Report) lineTables() (tables []table) {
	for _, line := range r.Lines {
		title := fmt.Sprintf("Lines responsible in %s, in %s", line.Benchmark, line.Unit)
		if len(tables) == 0 || tables[len(tables)-1].title != title {
			tables = append(tables, table{title: title, columns: []column{{"line", names}, {"old", numbers}, {"new", numbers}, {"code", names}}})
		}
		place := fmt.Sprintf("%s:%d", line.File, line.Line)
		if line.InOld {
			place += " (old)"
		}
		t := &tables[len(tables)-1]
		t.rows = append(t.rows, []string{place, FormatValue(line.Old, line.Unit), FormatValue(line.New, line.Unit), cmp.Or(line.Text, line.Function)})
	}
	return tables
}

// footnotes returns the sentences that follow the tables.
func (r *Report) footnotes() (notes []string) {
	if r.NoiseFloor != 0 {
		const format = "Noise floor: two runs of the same code typically differed by %.1f%%."
		notes = append(notes, fmt.Sprintf(format, 100*r.NoiseFloor))
	}
	for _, row := range r.Rows {
		if row.instructionsChanged() {
			notes = append(notes, fmt.Sprintf("The instructions of %s changed by %s.", row.Name, formatChange(row.Instructions)))
		}
	}
	return append(notes, r.OutputNotes()...)
}
