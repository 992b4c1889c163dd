package cases

import "path/filepath"
import "strings"

type namer interface{ name() string }

type label string

// Go does not see that early depends on what the method uses.
var early = namer(label("a b")).name()

func Early() string { return early }

func (l label) name() string { return strings.NewReplacer(" ", "_").Replace(string(l)) }

var quotes = []string{`"`, "&quot;", "'", "&#39;"}

func Unquote(s string) string {
	replacer := strings.NewReplacer(quotes...)
	return replacer.Replace(s)
}

func Rename(lines []string, from, to string) {
	for i := range lines {
		r := strings.NewReplacer(from, to)
		lines[i] = r.Replace(lines[i])
	}
}

func MissOdd(s string) string { return strings.NewReplacer("a", "b", "c").Replace(s) }

var swaps = []string{"a", "b"}

func MissChanged(s, to string) string {
	swaps[1] = to
	return strings.NewReplacer(swaps...).Replace(s)
}

type lateLabel string

var late = namer(lateLabel("a")).name()

func (l lateLabel) name() string { return strings.NewReplacer(latePairs...).Replace(string(l)) }

var latePairs = []string{"a", "B"}

func Slashes(s string) string {
	// These are the system's own.
	const separator = string(filepath.Separator)
	pairs := []string{
		"/", "|", // first
		"a", "b",
	}
	return strings.NewReplacer("|", separator).Replace(s) + strings.NewReplacer(pairs...).Replace(s)
}

func MissSetMeanwhile(names []string) (out []string) {
	var name string
	texts, filled := make(chan string), make(chan string)
	defer close(texts)
	go func() {
		for text := range texts {
			filled <- strings.NewReplacer("$", name).Replace(text)
		}
	}()
	for i := range names {
		name = names[i]
		texts <- "hi $"
		out = append(out, <-filled)
	}
	return out
}
