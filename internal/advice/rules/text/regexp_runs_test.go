package text

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

// matches does what the code of runs.function does.
func (r runs) matches(s string) bool {
	for _, run := range r.list {
		n := 0
		for n < len(s) && n != run.most && run.overlaps(runOf(s[n])) {
			n++
		}
		if s = s[n:]; n < run.fewest {
			return false
		}
	}
	return !r.atEnd || s == ""
}

func runOf(c byte) run { return run{class: slices.Repeat([]rune{rune(c)}, 2)} }

func TestRunsMatchWhatTheirPatternDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	accepted, matched := 0, 0
	for range 3000 {
		source := "^"
		for range 1 + random.IntN(4) {
			source += pick("a", "b", "[ab]", "[Aa]", "(?i:k)", "[^a]", ".", "(a)", "(ab)", "é", `\d`, `\b`, "(a|b)", "(?:a+)") +
				pick("", "", "", "*", "+", "?", "{2}", "{0}", "{1,2}", "{2,}", "*?")
		}
		source += pick("$", "$", "")
		r, ok := readRuns(source)
		if !ok {
			continue
		}
		accepted++
		re := regexp.MustCompile(source)
		for range 100 {
			text := ""
			for range random.IntN(5) {
				text += pick("a", "a", "b", "A", "k", "\u212a", "1", "\n", "é", "\xff")
			}
			want := re.MatchString(text)
			if r.matches(text) != want {
				t.Fatalf("%#q on %q: got %v", source, text, !want)
			} else if want {
				matched++
			}
		}
	}
	if accepted < 300 || matched < 3000 {
		t.Errorf("only %d patterns were accepted, and %d texts matched", accepted, matched)
	}
}
