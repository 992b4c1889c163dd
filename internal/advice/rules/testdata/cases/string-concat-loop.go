package cases

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func PadLeft(s string, width int, fill rune) string {
	for n := utf8.RuneCountInString(s); n < width; n++ {
		s = string(fill) + s
	}
	return s
}

func PadBytes(s string, width int, fill rune) string {
	for len(s) < width {
		s = string(fill) + s // it may overshoot
	}
	return s
}

func PadRunes(s string, width int, fill byte) string {
	for len([]rune(s)) < width {
		s += string(rune(fill))
	}
	return s
}

func PadWith(s string, width int, fill string) string {
	fill += "-"
	for len(s) < width {
		s += fill
	}
	return s
}

func Rule(fills []string, n int) (line string) {
	for i := 1; i <= n; i++ {
		line += fills[1]
	}
	return line
}

// The bound shrinks as s grows.
func PadHalf(s string, width int) string {
	for i := 0; i < width-len(s); i++ {
		s += "."
	}
	return s
}

func Join(words []string, separator string) string {
	// all is the result.
	all := ""
	for i, word := range words {
		if all != "" {
			all += separator
		}
		all = all + strconv.Itoa(i) + ":" + word
		if len(all) > 20 {
			all = ""
		}
	}
	return all
}

func Echo(words []string) string {
	all := ">"
	for _, word := range words {
		all += word + all
	}
	return all
}

func Characters(s string) (out string) {
	for i, r := range s {
		if r == ',' {
			break
		}
		out += string(r) + string(s[i])
	}
	out = strings.TrimSpace(out)
	return
}

func Reverse(s string) string {
	reversed := ""
	for _, r := range s {
		reversed = string(r) + reversed
	}
	return reversed
}

func Collect(words []string) string {
	var all string
	add := func(word string) { all += word + ";" }
	for _, word := range words {
		add(word)
	}
	return all
}

var ticks int

func tick() string { ticks++; return "t" }

// gc reads the variable after the call.
func Ordered(n int) string {
	ticks = 0
	all := ""
	for i := 0; i < n; i++ {
		all += names[ticks%2] + tick()
	}
	return all
}

var names = [2]string{"even", "odd"}

func Recovered(words []string) (all string) {
	defer func() { recover() }()
	for i := 0; i < 3; i++ {
		all += words[i]
	}
	return all
}

func Pointer(words []string) string {
	all := ""
	p := &all
	for _, word := range words {
		all += word
		*p = strings.ToUpper(*p)
	}
	return all
}

func MissReadInFront(words []string) (all string) {
	for _, word := range words {
		all = strconv.Itoa(len(all)) + word + all
	}
	return all
}

func BareReturn(words []string) (all string) {
	for _, word := range words {
		if word == "" {
			return
		}
		all += word
	}
	return all + "."
}

type queue []int

func (q queue) String() string { q[0]++; return strconv.Itoa(q[0]) }

func Drained(n int) string {
	q, all := queue{0}, "="
	for i := 0; i < n; i++ {
		all += fmt.Sprint(q)
	}
	return all
}

func Ruler(words []string) (string, string) {
	line := ""
	for i := 0; i < 40; i++ {
		line += "-"
	}
	var list string
	for i, word := range words {
		if i == 0 {
			list = word
		} else {
			list += ", " + word
		}
	}
	return line, list
}

const nothing, dot = "", "."

func Spelled(words []string, width int) (string, string) {
	var (
		padded = "#"
		all    = nothing
	)
	for _, word := range words {
		if nothing != all {
			all += ","
		}
		all += word
	}
	for width > len(padded) {
		padded += dot
	}
	return all, padded
}

func withNotes(body string, notes []string) string {
	s := body
	for _, note := range notes {
		if s != "" {
			s += "\n"
		}
		s += note
	}
	return s
}

func Notes(body string, notes []string) string { return withNotes(body, notes) }

var longBody = string(make([]byte, 1<<18))

func NoNotes() int { return len(withNotes(longBody, nil)) }

type markup string

func Markup(words []string) markup {
	var page markup
	for i, word := range words {
		page += "<li>" + markup(word)
		if i == 2 {
			page = markup(strings.ToUpper(string(page)))
		}
	}
	return page
}

func Named(words []string) markup {
	page := markup("<ul>")
	for _, word := range words {
		page += markup(word)
	}
	return page
}

func Formatted(numbers []int) string {
	s := ""
	for _, n := range numbers {
		s = fmt.Sprintf("%s%3d,", s, n)
	}
	return s
}

type note struct{ text string }

func (n *note) shorten() { n.text = n.text[:len(n.text)/2] }

func Field(start string, words []string) (all []string) {
	n := &note{start}
	for _, word := range words {
		n.text += word + ";"
		all = append(all, n.text)
		if word == "" {
			n.shorten()
		}
	}
	return all
}

func (n *note) reset() string { n.text = ""; return "r" }

func MissFieldChanged(words []string) string {
	n := &note{}
	for _, word := range words {
		n.text += word + n.reset()
	}
	return n.text
}
