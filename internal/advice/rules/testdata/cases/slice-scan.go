package cases

import (
	"fmt"
	"slices"
)

func Common(a, b []int) (both []int) {
	for _, n := range a {
		if slices.Contains(b, n) {
			both = append(both, n)
		}
	}
	return both
}

func has(list []string, word string) bool {
	for _, other := range list {
		if other == word {
			return true
		}
	}
	return false
}

func Unique(words []string) (text string) {
	var unique []string
	for _, word := range words {
		if !has(unique, word) {
			text += fmt.Sprint(error(nil), len(unique))
			unique = append(unique, word)
		}
	}
	return text + fmt.Sprint(unique)
}

func Extended(known, more []int) []int {
	for _, n := range more {
		if !slices.Contains(known, n) {
			known = append(known, n+n%2)
		}
	}
	return known
}

type entry struct{ key, count int }

func entriesOf(keys []int) (entries []entry) {
	for i, key := range keys {
		entries = append(entries, entry{key, i})
	}
	return entries
}

func Join(keys, wanted []int) (counts []int) {
	entries := entriesOf(keys)
	var text string
outer:
	for i := range wanted {
		for _, e := range entries {
			if e.key == wanted[i] && e.count != 1 {
				text += string(rune('a' + e.count))
				if e.count == 3 {
					continue outer
				}
			}
		}
	}
	return []int{len(text)}
}

func Dedupe(numbers []int) (out []int) {
	for _, n := range numbers {
		found := false
		for j := 0; j < len(out); j++ {
			if out[j] == n {
				found = true
				break
			}
		}
		if !found {
			out = append(out, n)
		}
	}
	return out
}

func MissOverwritten(a, b []int) (n int) {
	for i := range a {
		if slices.Contains(b, a[i]) {
			n++
			b[0] = 1
		}
	}
	return n
}

func MissFilteredInPlace(a, b []int) []int {
	out := b[:0]
	for _, n := range a {
		if !slices.Contains(b, n) {
			out = append(out, n)
		}
	}
	return out
}

func MissAliased(a []int) (n int) {
	list := make([]int, 2)
	alias := list
	for _, x := range a {
		if slices.Contains(list, x) {
			n++
		}
		alias[0] = x
	}
	return n
}

func MissShrinks(a, b []int) (n int) {
	for _, x := range a {
		if slices.Contains(b, x) {
			b, n = b[1:], n+1
		}
	}
	return n
}

func MissFloats(a, b []float64) (n int) {
	for _, x := range a {
		if slices.Contains(b, x) {
			n++
		}
	}
	return n
}

func MissKeyBehindPointer(numbers []int) (n int) {
	shared := &entry{}
	list := []*entry{shared}
	for _, x := range numbers {
		for _, e := range list {
			if e.key == x {
				n++
				break
			}
		}
		shared.key = x
	}
	return n
}

func MissSoughtChanges(a, b []int) (n int) {
	for _, x := range a {
		p := &x
		for _, y := range b {
			if y == x {
				n++
				*p++
			}
		}
	}
	return n
}

func MissFilledAfterAppend(numbers []int) (n int) {
	var list []*entry
	for _, x := range numbers {
		for _, e := range list {
			if e.key == x {
				n++
				break
			}
		}
		var added entry
		list = append(list, &added)
		added.key = x
	}
	return n
}

// These cannot be names.
var keywords = []string{
	"a", "aa", // short
	"b",
	"7", // a digit
}

func IsName(word string) bool {
	for _, keyword := range keywords {
		if word == keyword {
			return false
		}
	}
	return word != ""
}

var primes = []int{2, 3, 5, 7, 7, 11}

func CountPrimes(numbers []int) (count int) {
	for _, n := range numbers {
		for _, prime := range primes {
			if prime == n {
				count++
				break
			}
		}
	}
	return count + len(primes)
}

var banned = []string{"a", "b"}

func MissBanned(word, ban string) bool {
	banned[0] = ban
	for _, other := range banned {
		if other == word {
			return true
		}
	}
	return false
}

var greetings = []string{"a", "aa", "b"}

func EitherGreets(a, b string) bool {
	return slices.Contains(greetings, a) || slices.Contains(greetings, b)
}

func Absent(a, b []string) (out []string) {
	for _, word := range a {
		if !slices.Contains(b, word) {
			out = append(out, word)
		}
	}
	return out
}
