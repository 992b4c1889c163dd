package textprofile

import (
	"fmt"
	"strings"

	"example.com/hotpath/internal/sys/logtext"
)

// defects collects what was wrong with a text, and keeps the list short.
type defects struct {
	shown []string
	more  int

	// Lines that mean nothing are harmless after the data, where a prompt or
	// more of a log may follow. They are suspects until more data turns up.
	firstSuspect, suspects int
}

func (d *defects) add(line int, format string, args ...any) {
	const maxShown = 5

	if len(d.shown) == maxShown {
		d.more++
		return
	}
	d.shown = append(d.shown, fmt.Sprintf("line %d ", line)+fmt.Sprintf(format, args...))
}

func (d *defects) addCut(log logtext.Log) {
	if log.CutLine > 0 {
		d.add(log.CutLine, "ends within its quoted text, so the log has cut it short")
	}
}

func (d *defects) suspect(line int) {
	d.suspects++
	if d.suspects == 1 {
		d.firstSuspect = line
	}
}

func (d *defects) clearLastSuspect() { d.suspects = max(d.suspects-1, 0) }
func (d *defects) forgetSuspects()   { d.suspects = 0 }

func (d *defects) reportSuspects() {
	if d.suspects == 1 {
		d.add(d.firstSuspect, "was not understood, and is left out")
	} else if d.suspects > 1 {
		d.add(d.firstSuspect, "and %d more after it were not understood, and are left out", d.suspects-1)
	}
	d.forgetSuspects()
}

func (d *defects) list() []string {
	if d.more > 0 {
		return append(d.shown, fmt.Sprintf("%d more lines have faults", d.more))
	}
	return d.shown
}

// quote shows a short piece of the input. It leaves a long one out rather than
// cut it: half of a secret that a server echoed could no longer be hidden.
func quote(s string) string {
	const maxLength = 60

	if s = strings.TrimSpace(s); len(s) > maxLength {
		return fmt.Sprintf("(%d bytes)", len(s))
	}
	return fmt.Sprintf("%q", s)
}
