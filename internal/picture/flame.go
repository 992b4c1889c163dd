package picture

import (
	"errors"
	"io"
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

// WriteSVG draws f as a standalone SVG file.
func (f *Flame) WriteSVG(io.Writer) error { return errors.ErrUnsupported }
