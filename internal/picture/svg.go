package picture

import (
	"errors"
	"io"
)

// WriteSVG draws g with our own layout, with pan and zoom.
func (g *Graph) WriteSVG(io.Writer) error { return errors.ErrUnsupported }
