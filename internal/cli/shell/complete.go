package shell

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/sys/term"
)

// completions returns where the last word of line starts, and what it may stand for.
func (s *shell) completions(line string) (start int, candidates []string) {
	start = strings.LastIndexAny(line, " =") + 1
	before, word := strings.TrimSpace(line[:start]), line[start:]
	if before == "" || before == "help" {
		return start, withPrefix(s.vocabulary(), word)
	}
	if name, isAssignment := strings.CutSuffix(before, "="); isAssignment {
		setting, _ := s.options.Setting(strings.TrimSpace(name))
		switch {
		case setting.Name == "sample_index":
			return start, withPrefix(s.Profile.TypeNames(), word)
		case setting.Choices != nil:
			return start, withPrefix(setting.ChoiceNames(), word)
		}
	}
	if strings.HasPrefix(word, "-") {
		start, word = start+1, word[1:]
	}
	return start, s.functionPatterns(word)
}

func (s *shell) vocabulary() []string {
	words := append(s.Profile.TypeNames(), "help", "options", "quit", "exit")
	for _, format := range pprof.Formats() {
		words = append(words, format.Name)
	}
	for _, setting := range s.options.Settings() {
		words = append(append(words, setting.Name), setting.ChoiceNames()...)
	}
	return words
}

func withPrefix(words []string, prefix string) []string {
	return distinct(slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) }))
}

// functionPatterns returns the functions whose names hold word, each as a regexp
// that is one word and matches it.
func (s *shell) functionPatterns(word string) []string {
	var patterns []string
	readable := strings.NewReplacer(`\.`, ".", " ", `\s`)
	for _, f := range s.Profile.Functions {
		pattern := term.Escape(readable.Replace(regexp.QuoteMeta(f.Name)))
		if f.Name != "" && (strings.Contains(f.Name, word) || strings.Contains(pattern, word)) {
			patterns = append(patterns, pattern)
		}
	}
	return distinct(patterns)
}

func distinct(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}

// extend returns the most that can be typed for the user, given sorted candidates.
func extend(word string, candidates []string) string {
	if len(candidates) == 1 {
		return candidates[0]
	}
	first, last := candidates[0], candidates[len(candidates)-1]
	n := 0
	for n < min(len(first), len(last)) && first[n] == last[n] {
		n++
	}
	if common := strings.ToValidUTF8(first[:n], ""); strings.Contains(common, word) {
		return common
	}
	return word
}
