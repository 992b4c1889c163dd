package console

import (
	"cmp"
	"io"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/sys/term"
)

// Board keeps some lines below the notes, and redraws them until stop is called.
// lines is told how many there is room for.
func (c *Console) Board(lines func(room int) []string) (stop func()) {
	const usualHeight = 24

	return c.redraw(func() {
		_, height := term.Size(c.w)
		room := max(1, cmp.Or(height, usualHeight)-1)
		all := lines(room)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.draw(all[:min(len(all), room)])
	})
}

// Aside takes the board off the screen while write writes to another stream.
func (c *Console) Aside(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	write()
}

// redraw calls draw twice a second on a terminal, until stop erases what it drew.
func (c *Console) redraw(draw func()) (stop func()) {
	if !term.UnderstandsEscapes(c.w) {
		return func() {}
	}
	ticker, done := time.NewTicker(500*time.Millisecond), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-ticker.C:
				draw()
			case <-done:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		ticker.Stop()
		close(done)
		drawing.Wait()
		c.Aside(func() {})
	})
}

// draw replaces the lines below the notes. The caller holds the lock.
func (c *Console) draw(lines []string) {
	width := term.Width(c.w)
	for i, line := range lines {
		lines[i] = term.Escape(line)
		if width > 1 {
			lines[i] = cut(lines[i], width-1) // a line that wraps could not be erased
		}
	}
	_, _ = io.WriteString(c.w, clearLines(max(1, c.drawn))+strings.Join(lines, "\n")) // nobody could be told
	c.drawn = len(lines)
}

func (c *Console) erase() {
	if c.drawn > 0 {
		_, _ = io.WriteString(c.w, clearLines(c.drawn)) // nobody could be told
		c.drawn = 0
	}
}

// clearLines clears the cursor's line, and those above it.
func clearLines(lines int) string { return "\r\x1b[K" + strings.Repeat("\x1b[A\x1b[K", lines-1) }

// cut shortens text to at most some columns.
func cut(text string, columns int) string {
	const firstWide = 0x1100 // not all after it are, but none before

	for i, r := range text {
		columns--
		if r >= firstWide {
			columns--
		}
		if columns < 0 {
			return text[:i]
		}
	}
	return text
}
