package cli

import (
	"flag"
	"slices"
	"strings"
	"testing"
)

func completedWords(words ...string) (completed []string) {
	for _, c := range complete(words) {
		completed = append(completed, c.word)
	}
	return completed
}

func TestCompletionOffersEveryFlagAndOnlyValidValues(t *testing.T) {
	for _, c := range commands() {
		if !slices.Contains(completedWords(""), c.name) {
			t.Errorf("%s is not offered", c.name)
		}
		flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
		c.define(flags)
		offered := completedWords(c.name, "-")
		flags.VisitAll(func(f *flag.Flag) {
			if !slices.Contains(offered, "-"+f.Name) {
				t.Errorf("%s -%s is not offered", c.name, f.Name)
			}
			for _, value := range completedWords(c.name, "-"+f.Name, "") {
				if err := f.Value.Set(value); err != nil {
					t.Errorf("%s -%s %s is offered, but: %v", c.name, f.Name, value, err)
				}
			}
		})
		for _, offer := range complete([]string{c.name, "-"}) {
			if strings.ContainsAny(offer.meaning, "\t\n") {
				t.Errorf("the help of %s %s would break the lines that the scripts read", c.name, offer.word)
			}
		}
	}
}

func TestComplete(t *testing.T) {
	for line, want := range map[string]string{
		"comp":                         "compare completion",
		"help ru":                      "rule",
		"help rule regexp-c":           "regexp-compile",
		"completion ":                  "bash fish zsh",
		"compare -format ":             "text markdown csv json",
		"pprof -type ":                 "cpu heap block mutex goroutine",
		"pprof --type=h":               "--type=heap",
		"explain . -json --bencht":     "--benchtime",
		"fix -accept map-scan-f":       "map-scan-field",
		"explain ":                     "",
		"explain -bench -":             "",
		"pprof -tagfocus ":             "",
		"explain ./cmd/tool -- -bench": "",
		"nonsense -":                   "",
	} {
		if got := strings.Join(completedWords(strings.Split(line, " ")...), " "); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}
