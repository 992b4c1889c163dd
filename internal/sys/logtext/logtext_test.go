package logtext

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/testkit/proftest"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\rc\u00a0d":                       "a\nb\nc d",
		"\x1b[1;36mweb\x1b[0m":                   "web",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\a.":  "link.",
		"\x1b]a title without an end\nnext\a":    "\x1b]a title without an end\nnext\a",
		"an escape at the end \x1b[":             "an escape at the end \x1b[",
		"\x1b_bk;t=1772619060000\aafter a stamp": "after a stamp",
	} {
		if got := Plain(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestEachSourceGetsItsOwnLinesBack(t *testing.T) {
	format := Format{
		Clues: []string{"BEGIN"},
		Start: func(line string) (int, bool) {
			before, ok := strings.CutSuffix(line, "BEGIN")
			return len(before), ok
		},
		IsBody: func(line string) bool { return strings.Contains(line, "item ") },
	}
	texts := []string{"BEGIN\n" + strings.Repeat("item \"a\"\n", 9), "BEGIN\n" + strings.Repeat("item b\n", 9)}
	for name, log := range proftest.Logs() {
		want := texts[:1]
		if log(0, 0, "") != log(1, 0, "") { // it says who wrote a line
			want = texts
		}
		wrapped := proftest.Interleave(rand.New(rand.NewPCG(1, 2)), log, want...)
		var got []string
		for _, source := range Unwrap(NewText(Plain(wrapped)), format).Sources {
			got = append(got, strings.ReplaceAll(strings.TrimLeft(source.text, " "), "\n ", "\n")) // of a wide gap, a space stays
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", name, got)
		}
	}
}
