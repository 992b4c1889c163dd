// Package term writes to a terminal safely, and plainly to everything else.
package term

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Width returns the number of columns of w, or 0 if it is not a terminal.
func Width(w io.Writer) int {
	width, _ := Size(w)
	return width
}

// Size returns the columns and rows of w, or zeros if it is not a terminal.
func Size(w io.Writer) (width, height int) {
	if file, ok := w.(*os.File); ok {
		if width, height, err := term.GetSize(int(file.Fd())); err == nil {
			return width, height
		}
	}
	return 0, 0
}

// A Palette marks up text for a terminal. The zero value leaves it plain.
type Palette struct {
	enabled bool
}

// PaletteFor returns the palette to use on w.
func PaletteFor(w io.Writer) Palette {
	return Palette{UnderstandsEscapes(w) && os.Getenv("NO_COLOR") == ""}
}

// UnderstandsEscapes reports whether w is a terminal that can colour and erase.
func UnderstandsEscapes(w io.Writer) bool { return IsTerminal(w) && os.Getenv("TERM") != "dumb" }

// Strong marks what to read first.
func (p Palette) Strong(text string) string { return p.paint("1", text) }

// Faint marks what is only there for context.
func (p Palette) Faint(text string) string { return p.paint("2", text) }

// Hot marks a cost.
func (p Palette) Hot(text string) string { return p.paint("1;31", text) }

func (p Palette) paint(code, text string) string {
	if !p.enabled || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
