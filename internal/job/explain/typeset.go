package explain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// wrap breaks text into lines at its plain spaces.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' }) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// clip shortens text to width, but never to less than can be recognised.
func clip(text string, width int) string {
	width = max(width, 20)
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

// align pads the cells of rows to equal widths. sides has an l or an r for each column.
func align(rows [][]string, sides string) [][]string {
	for column, side := range sides {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		if side == 'l' {
			width = -width
		}
		for _, row := range rows {
			row[column] = fmt.Sprintf("%*s", width, row[column])
		}
	}
	return rows
}

// number prints a benchmark's figure in full, with commas between the thousands.
func number(value float64) string {
	whole, fraction, hasFraction := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if hasFraction {
		return whole + "." + fraction
	}
	return whole
}
