package term

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Wrap breaks text into lines at its plain spaces.
func Wrap(text string, width int) []string {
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

// Clip shortens text to width, but never to less than can be recognised.
func Clip(text string, width int) string {
	width = max(width, 20)
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

// Align pads the cells of rows to equal widths. sides has an l or an r for each column.
func Align(rows [][]string, sides string) [][]string {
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
