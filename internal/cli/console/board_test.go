package console

import (
	"strings"
	"testing"
)

func TestBoardIsEscapedAndErasedWhole(t *testing.T) {
	var screen strings.Builder
	c := New(&screen)
	c.draw([]string{"one\x1b[2J", "two\nthree"})
	c.Note("note")
	if want := "\r\x1b[K" + `one\x1b[2J` + "\n" + `two\nthree` + "\r\x1b[K\x1b[A\x1b[Knote\n"; screen.String() != want {
		t.Errorf("wrote %q, want %q", screen.String(), want)
	}
}

func TestCutCountsWideCharactersTwice(t *testing.T) {
	if got := cut("ab日本語", 5); got != "ab日" {
		t.Errorf("got %q", got)
	}
}
