package term

import (
	"strings"
	"testing"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"plain · naïve":       "plain · naïve",
		"\x1b[2Jgone\a":       `\x1b[2Jgone\a`,
		"a\nb\tc\r":           `a\nb\tc\r`,
		"\u009b\xff\u202eend": `\u009b\xff\u202eend`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestGuardAcrossWrites(t *testing.T) {
	var screen strings.Builder
	g := guard{w: &screen}
	for _, b := range []byte("é\t€\u009b\x1b\n") {
		if _, err := g.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	if want := "é\t€\\u009b\\x1b\n"; screen.String() != want {
		t.Errorf("the screen shows %q, want %q", screen.String(), want)
	}
}
