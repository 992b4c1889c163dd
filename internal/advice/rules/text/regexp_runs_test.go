package text

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

// scan does what the code of runs.function does.
func scan(steps []step, s string, groups []string) (rest string, ok bool) {
	for _, one := range steps {
		from, before := s, slices.Clone(groups)
		n := 0
		for one.ways == nil && n < len(s) && n != one.most && one.overlaps(runOf(s[n])) {
			n++
		}
		s, ok = s[n:], one.ways == nil && n >= one.fewest
		for _, way := range one.ways {
			copy(groups, before)
			if s, ok = scan(way, from, groups); ok {
				break
			}
		}
		if !ok {
			return "", false
		} else if one.group > 0 {
			groups[one.group] = from[:len(from)-len(s)]
		}
	}
	return s, true
}

func (r runs) find(s string) []string {
	groups := make([]string, max(r.groups, 1))
	rest, ok := scan(r.steps, s, groups)
	if !ok || r.atEnd && rest != "" {
		return nil
	}
	groups[0] = s[:len(s)-len(rest)]
	return groups
}

func runOf(c byte) run { return run{class: slices.Repeat([]rune{rune(c)}, 2)} }

func TestRunsMatchWhatTheirPatternDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	var pattern func(depth int) string
	pattern = func(depth int) (source string) {
		for range 1 + random.IntN(3) {
			if depth > 0 && random.IntN(3) == 0 {
				source += pick("(", "(", "(?:", "(|") + pattern(depth-1) + pick("", "", "|", "|"+pattern(depth-1)) + ")" +
					pick("", "", "?", "??", "{0}", "{0,1}", "+")
				continue
			}
			source += pick("a", "b", "k", "[ab]", "[Aa]", "(?i:k)", "[^a]", ".", "(a)", "(ab)", "é", `\d`, `\b`, "(?:a+)") +
				pick("", "", "", "", "*", "+", "?", "{2}", "{0}", "{1,2}", "{2,}", "*?")
		}
		return source
	}
	accepted, matched := 0, 0
	for i := range 20000 {
		source, captures := "^"+pattern(2)+pick("$", "$", ""), i%2 == 0
		r, ok := readRuns(source, captures)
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
			got, want := r.find(text), re.FindStringSubmatch(text)
			if (got == nil) != (want == nil) || captures && !slices.Equal(got, want) {
				t.Fatalf("%#q on %q: got %q, want %q", source, text, got, want)
			} else if want != nil {
				matched++
			}
		}
	}
	if accepted < 2000 || matched < 20000 {
		t.Errorf("only %d patterns were accepted, and %d texts matched", accepted, matched)
	}
}
