package cli

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rules"
)

const completionHelp = `Examples:
  eval "$(hotpath completion bash)"    in ~/.bashrc
  eval "$(hotpath completion zsh)"     in ~/.zshrc
  hotpath completion fish | source     in ~/.config/fish/config.fish

Usage: hotpath completion bash|zsh|fish

It prints a script that makes Tab complete commands, flags and their values. The
script asks hotpath each time, so a saved copy stays right after an upgrade.
`

//go:embed completion
var completionScripts embed.FS

func completionCommand() command {
	return command{"completion", "print a shell's script for Tab completion", completionHelp, func(flags *flag.FlagSet) action {
		ofWords := flags.Bool("words", false, "for the scripts: list what may finish the last of the words after --")
		return func(env environment, args []string) error {
			if *ofWords {
				var lines strings.Builder
				for _, c := range complete(args) {
					fmt.Fprintf(&lines, "%s\t%s\n", c.word, c.meaning)
				}
				_, err := fmt.Fprint(env.stdout, lines.String())
				return err
			}
			script, err := completionScripts.ReadFile("completion/hotpath." + strings.Join(args, " "))
			if err != nil {
				return errors.New("completion needs the name of a shell: bash, zsh or fish")
			}
			_, err = env.stdout.Write(script)
			return err
		}
	}}
}

// A candidate is one way to finish a word.
type candidate struct{ word, meaning string }

// complete returns the ways to finish the last of the words that follow "hotpath".
// Where there are none, the shell offers files.
func complete(words []string) []candidate {
	if len(words) == 0 {
		return nil
	}
	before, partial := words[:len(words)-1], words[len(words)-1]
	return slices.DeleteFunc(candidatesAfter(before, partial), func(c candidate) bool {
		return !strings.HasPrefix(c.word, partial)
	})
}

func candidatesAfter(before []string, partial string) []candidate {
	switch {
	case len(before) == 0:
		return append(commandCandidates(), candidate{"help", "show a command's examples and flags"})
	case before[0] == "help" && len(before) == 1:
		return append(commandCandidates(), candidate{"rule", "the reasons for being slow that hotpath knows"})
	case before[0] == "help" && strings.HasPrefix(before[1], "rule"):
		return ruleCandidates()
	case before[0] == "completion" && len(before) == 1 && !strings.HasPrefix(partial, "-"):
		return plainCandidates("", []string{"bash", "fish", "zsh"})
	}
	c, ok := findCommand(before[0])
	if !ok || slices.Contains(before, "--") {
		return nil
	}
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	c.define(flags)
	if f := flagOf(flags, before[len(before)-1]); f != nil && takesValue(f) {
		return plainCandidates("", valuesOf(f))
	}
	if word, _, hasValue := strings.Cut(partial, "="); hasValue && flagOf(flags, word) != nil {
		return plainCandidates(word+"=", valuesOf(flagOf(flags, word)))
	}
	return flagCandidates(flags, partial)
}

func commandCandidates() (candidates []candidate) {
	for _, c := range commands() {
		candidates = append(candidates, candidate{c.name, c.summary})
	}
	return candidates
}

func ruleCandidates() (candidates []candidate) {
	for _, r := range rules.All() {
		candidates = append(candidates, candidate{r.Name, r.Summary})
	}
	return candidates
}

// flagCandidates spells the flags with as many dashes as the user has typed.
func flagCandidates(flags *flag.FlagSet, partial string) (candidates []candidate) {
	dashes := strings.TrimSuffix(partial, strings.TrimLeft(partial, "-"))
	if dashes == "" {
		return nil
	}
	flags.VisitAll(func(f *flag.Flag) {
		_, usage := flag.UnquoteUsage(f)
		candidates = append(candidates, candidate{dashes + f.Name, usage})
	})
	return candidates
}

func plainCandidates(prefix string, words []string) (candidates []candidate) {
	for _, word := range words {
		candidates = append(candidates, candidate{word: prefix + word})
	}
	return candidates
}

// flagOf returns the flag that a word names, or nil.
func flagOf(flags *flag.FlagSet, word string) *flag.Flag {
	if !strings.HasPrefix(word, "-") {
		return nil
	}
	return flags.Lookup(strings.TrimLeft(word, "-"))
}

func takesValue(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return !ok || !b.IsBoolFlag()
}

// valuesOf takes a flag's values from its help, if that ends like ": a, b or c".
func valuesOf(f *flag.Flag) []string {
	kind, usage := flag.UnquoteUsage(f)
	if kind == "rule" {
		return rules.Offers()
	}
	_, list, _ := strings.Cut(usage, ": ")
	values := strings.Split(strings.NewReplacer(" or ", ", ", " (the default)", "").Replace(list), ", ")
	if len(values) < 2 || slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, " ") }) {
		return nil
	}
	return values
}
