package term

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A Console is standard error: notes for the user and, on a terminal, one line
// below them that shows what is going on. It is safe for concurrent use.
type Console struct {
	w io.Writer

	mu       sync.Mutex
	activity string
	drawn    bool // the last line on the screen is the activity
}

// NewConsole returns a console that writes to w.
func NewConsole(w io.Writer) *Console { return &Console{w: w} }

// Note prints a message. It may quote untrusted text.
func (c *Console) Note(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	fmt.Fprintln(c.w, EscapeLines(strings.TrimSuffix(message, "\n")))
}

// Warn prints a message as a warning.
func (c *Console) Warn(message string) { c.Note("warning: " + message) }

// Doing says what is going on now, for Progress to show.
func (c *Console) Doing(activity string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activity = activity
}

// Progress shows the activity and the time spent, from when the work has taken
// noticeably long until stop is called.
func (c *Console) Progress(activity string) (stop func()) {
	if !understandsEscapes(c.w) {
		return func() {}
	}
	c.Doing(activity)
	start, ticker, done := time.Now(), time.NewTicker(500*time.Millisecond), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-ticker.C:
				c.draw(time.Since(start))
			case <-done:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		ticker.Stop()
		close(done)
		drawing.Wait()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.erase()
	})
}

func (c *Console) draw(elapsed time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := []rune(fmt.Sprintf("%3.0fs  %s", elapsed.Seconds(), Escape(c.activity)))
	if width := Width(c.w); width > 1 && len(line) >= width {
		line = line[:width-1] // a line that wraps could not be erased
	}
	fmt.Fprint(c.w, eraseLine, string(line))
	c.drawn = true
}

const eraseLine = "\r\x1b[K"

func (c *Console) erase() {
	if c.drawn {
		fmt.Fprint(c.w, eraseLine)
		c.drawn = false
	}
}
