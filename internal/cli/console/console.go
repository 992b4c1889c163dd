// Package console shows notes, warnings and progress on standard error.
package console

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// A Console is standard error: notes for the user and, on a terminal, a line or
// a board below them that shows what is going on. It is safe for concurrent use.
type Console struct {
	w io.Writer

	mu       sync.Mutex
	activity string
	drawn    int // how many of the last lines on the screen are to be erased
}

// New returns a console that writes to w.
func New(w io.Writer) *Console { return &Console{w: w} }

// Note prints a message. It may quote untrusted text.
func (c *Console) Note(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	fmt.Fprintln(c.w, term.EscapeLines(strings.TrimSuffix(message, "\n")))
}

// Warn prints a warning.
func (c *Console) Warn(w notice.Warning) { c.Note("warning: " + w.Message) }

// Doing says what is going on now, for Progress to show.
func (c *Console) Doing(activity string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activity = activity
}

// Progress shows the activity and the time spent, from when the work has taken
// noticeably long until stop is called.
func (c *Console) Progress(activity string) (stop func()) {
	c.Doing(activity)
	start := time.Now()
	return c.redraw(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.draw([]string{fmt.Sprintf("%3.0fs  %s", time.Since(start).Seconds(), c.activity)})
	})
}
