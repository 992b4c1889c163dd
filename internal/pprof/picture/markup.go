package picture

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strconv"
	"unicode"
)

// Text is set in a monospaced font, as those agree on the width of a letter:
// it fits its box whichever of them the viewer has.
const (
	fontFamily  = "Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace"
	letterWidth = 0.61 // in font sizes
	lineHeight  = 1.15
	baseline    = 0.92 // below the top of a line
)

// columns returns the width of s in letters.
func columns(s string) int {
	n := 0
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

// runeColumns errs on the wide side: all from the CJK blocks up count twice.
func runeColumns(r rune) int {
	const firstWide = 0x2e80
	switch {
	case r >= firstWide:
		return 2
	case unicode.Is(unicode.Mn, r):
		return 0
	}
	return 1
}

// startSVG writes the head of a standalone SVG file. The title is printable.
func startSVG(b *bytes.Buffer, title string, width, height float64) {
	b.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	fmt.Fprintf(b,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" viewBox="0 0 %[1]s %[2]s" font-family="%s">`+"\n",
		number(math.Ceil(width)), number(math.Ceil(height)), fontFamily)
	writeTitle(b, title)
	b.WriteString("\n" + `<rect width="100%" height="100%" fill="#fff"/>` + "\n")
}

// svgEnding returns the end of an SVG file that runs one of our scripts.
func svgEnding(script string) string {
	return "<script><![CDATA[\n" + script + "]]></script>\n</svg>\n"
}

// writeTitle gives the enclosing element a printable tooltip.
func writeTitle(b *bytes.Buffer, text string) {
	if text != "" {
		fmt.Fprintf(b, "<title>%s</title>", html.EscapeString(text))
	}
}

// writeLines writes printable lines downwards from top.
func writeLines(b *bytes.Buffer, lines []string, x, top float64, fontSize int) {
	for i, line := range lines {
		y := top + float64(fontSize)*(float64(i)*lineHeight+baseline)
		fmt.Fprintf(b, `<text x="%s" y="%s" font-size="%d">%s</text>`,
			number(x), number(y), fontSize, html.EscapeString(line))
	}
}

// number formats a length to a tenth of a pixel.
func number(x float64) string {
	return strconv.FormatFloat(math.Round(x*10)/10, 'f', -1, 64)
}
