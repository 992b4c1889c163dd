package picture

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"hash/fnv"
	"html"
	"io"
	"math"
	"slices"
)

// A Flame is a flame graph: a call tree drawn as rows of boxes.
type Flame struct {
	Title  string
	Legend []string
	Frames []Frame // preorder; Frames[0] is the root, with Depth 0
}

// A Frame is a box of a Flame.
type Frame struct {
	Name        string // short, for the box
	Tooltip     string // full name, value and share, ready to show
	Group       string // frames of one group (a package) share a hue
	Depth       int
	Left, Width float64 // fractions of the whole
	Change      float64 // only in a comparison: net change / own width, -1 to 1
}

//go:embed flame.js
var flameScript string

// In pixels. The script reads those it needs from the file.
const (
	flameWidth    = 1200
	flameFontSize = 12
	titleFontSize = 18
	frameHeight   = 18
	framePadding  = 3
	toolbarHeight = 34
)

// WriteSVG draws f, root at the top, as a standalone file. In a browser a
// click zooms in on a frame, and a search shows the share that it matches.
// If any frame has a Change, growth is red and shrinkage blue.
func (f *Flame) WriteSVG(w io.Writer) error {
	rows, err := f.rows()
	if err != nil {
		return err
	}
	title := cmp.Or(printable(f.Title, 100), "Flame graph")
	legend := legendLines(f.Legend)
	comparison := slices.ContainsFunc(f.Frames, func(fr Frame) bool { return magnitude(fr.Change) > 0 })
	if comparison {
		legend = append(legend, "Red grew and blue shrank; the deeper the colour, the more of the frame's width changed.")
	}
	legendTop := pageMargin + 1.5*titleFontSize
	top := legendTop + textSize(legend, flameFontSize).Height + toolbarHeight

	b := new(bytes.Buffer)
	startSVG(b, title, flameWidth+2*pageMargin, top+float64(rows*frameHeight)+pageMargin)
	writeLines(b, []string{title}, pageMargin, pageMargin, titleFontSize)
	b.WriteString(`<g fill="#555">`)
	writeLines(b, legend, pageMargin, legendTop, flameFontSize)
	fmt.Fprintf(b, "</g>\n"+
		`<g id="frames" transform="translate(%d %s)" font-size="%d" data-margin="%[1]d" data-toolbar="%[4]d" data-padding="%d" data-letter="%.2f">`+"\n",
		pageMargin, number(top), flameFontSize, toolbarHeight, framePadding, flameFontSize*letterWidth)
	for _, frame := range f.Frames {
		if comparison {
			writeFrame(b, frame, changeColor(frame.Change))
		} else {
			writeFrame(b, frame, groupColor(frame.Group))
		}
	}
	b.WriteString("</g>\n" + svgEnding(flameScript))
	_, err = b.WriteTo(w)
	return err
}

// rows checks the frames and returns how many rows they take.
func (f *Flame) rows() (int, error) {
	rows, deepest := 0, 0
	for i, frame := range f.Frames {
		if frame.Depth < 0 || frame.Depth > deepest {
			return 0, fmt.Errorf("flame graph frame %d: depth %d is not in preorder", i, frame.Depth)
		}
		const rounding = 1e-6
		if fits := min(frame.Left, frame.Width) >= -rounding && frame.Left+frame.Width <= 1+rounding; !fits {
			return 0, fmt.Errorf("flame graph frame %d: left %g and width %g are not fractions of the whole",
				i, frame.Left, frame.Width)
		}
		deepest = frame.Depth + 1
		rows = max(rows, deepest)
	}
	return rows, nil
}

func writeFrame(b *bytes.Buffer, frame Frame, color string) {
	name := printable(frame.Name, legendLineBytes)
	x, y, width := frame.Left*flameWidth, frame.Depth*frameHeight, max(frame.Width, 0)*flameWidth
	fmt.Fprintf(b, `<g data-name="%s" data-depth="%d" data-left="%.9g" data-width="%.9g">`,
		html.EscapeString(name), frame.Depth, frame.Left, frame.Width)
	writeTitle(b, cmp.Or(printable(frame.Tooltip, roomInPicture().tooltipBytes), name))
	// A seam parts neighbours of one colour, but must not swallow a thin frame.
	fmt.Fprintf(b, `<rect x="%.2f" y="%d" width="%.2f" height="%d" fill="%s"/>`,
		x, y, width-min(1, width/4), frameHeight-1, color)
	fmt.Fprintf(b, `<text x="%s" y="%d">%s</text></g>`+"\n", number(x+framePadding), y+flameFontSize+1,
		html.EscapeString(caption(name, int((width-2*framePadding)/(flameFontSize*letterWidth)))))
}

// caption returns as much of name as fits in room columns, or nothing if that
// is too little to read.
func caption(name string, room int) string {
	const leastUseful = 3
	if columns(name) <= room {
		return name
	}
	if room >= leastUseful {
		for i, r := range name {
			room -= runeColumns(r)
			if room < 1 {
				return name[:i] + ellipsis
			}
		}
	}
	return ""
}

// groupColor returns a pale colour that depends only on group, so a package
// looks the same in every picture. Magenta is kept for the matches of a search.
func groupColor(group string) string {
	if group == "" {
		return "#dcdcdc"
	}
	hash := fnv.New32a()
	hash.Write([]byte(group))
	const hues, shades = 260, 3
	sum := hash.Sum32()
	return hslColor(float64(sum%hues), 0.62, 0.72+0.05*float64(sum/hues%shades))
}

// changeColor goes from blue at -1 through grey to red at 1.
func changeColor(change float64) string {
	hue := 4.0
	if change < 0 {
		hue = 214
	}
	strength := math.Sqrt(magnitude(change))
	return hslColor(hue, 0.9*strength, 0.9-0.22*strength)
}
