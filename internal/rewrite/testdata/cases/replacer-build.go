package cases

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
