package cases

import (
	"fmt"
	"sort"
)

// Distinct crosses both sizes at which the set changes its form.
func Distinct(numbers []int, more int) (int, []int, []bool) {
	seen := map[int]bool{}
	for i := 0; i < 8*more; i++ {
		seen[i*7%61] = true
	}
	for _, n := range numbers {
		seen[n] = true
	}
	var all []int
	for n := range seen {
		all = append(all, n)
	}
	sort.Ints(all)
	var has []bool
	for n := -3; n < 64; n++ {
		has = append(has, seen[n])
	}
	return len(seen), all, has
}

type node struct {
	in, out map[string]struct{}
}

func Fields(words []string) (n int) {
	nodes := []*node{{in: make(map[string]struct{}), out: map[string]struct{}{}}, {}}
	for _, word := range words {
		if _, ok := nodes[0].in[word]; ok {
			nodes[0].out[word] = struct{}{}
		}
		nodes[0].in[word] = struct{}{}
		if _, ok := nodes[1].in[word]; ok {
			n = -100
		}
	}
	for range nodes[0].out {
		n++
	}
	return n + 10*len(nodes[0].in) + len(nodes[1].out)
}

func PerElement(edges []byte) (sum int) {
	next := make([]map[byte]bool, 4)
	for i := range next {
		next[i] = make(map[byte]bool, 2)
	}
	for i, to := range edges {
		next[i%4][to] = true
		next[0][to+1] = true
	}
	for to := range next[0] {
		next[0] = map[byte]bool{} // the loop goes on with the old one
		next[0][1] = true
		sum += int(to)
	}
	return sum + len(next[0]) + len(next[1])
}

func collect(words []string) (map[string]bool, int) {
	set := map[string]bool{}
	fill(set, words)
	return set, len(words)
}

func fill(into map[string]bool, words []string) {
	for _, word := range words {
		into[word] = true
	}
}

func Aliased(words []string) (int, bool) {
	first, n := collect(words)
	second := first
	second["new"] = true
	var none map[string]bool
	if n > 2 {
		none = first
	}
	return len(first) + len(none), none == nil && !none["a"]
}

type tags struct{ byName map[string]bool }

func CopiedStruct(word string) bool {
	a := tags{map[string]bool{}}
	b := a
	b.byName[word] = true
	return a.byName[word]
}

func RangedCopy(word string) bool {
	sets := []map[string]bool{make(map[string]bool)}
	for _, set := range sets {
		set[word] = true
	}
	return sets[0][word]
}

func InAMap(words []string) int {
	byLength := map[int]map[string]bool{}
	for _, word := range words {
		if byLength[len(word)] == nil {
			byLength[len(word)] = map[string]bool{}
		}
		byLength[len(word)][word] = true
	}
	return len(byLength[0]) + len(byLength[2])
}

func InAHead(n int) bool {
	if set := make(map[int]bool); n > 0 {
		set[n] = true
		return set[1]
	}
	return false
}

func MissFalse(n int) int {
	set := map[int]bool{}
	set[n] = n > 0
	return len(set)
}

func MissDelete(n int) int {
	set := map[int]bool{}
	set[n] = true
	delete(set, 1)
	return len(set)
}

func MissFloats(x float64) string {
	set := map[float64]bool{}
	set[0] = true
	set[x*0] = true
	for x := range set {
		if x == 0 {
			return fmt.Sprint(x)
		}
	}
	return ""
}

type printed struct{ members map[int]bool }

func MissPrinted(n int) string {
	p := &printed{members: map[int]bool{}}
	p.members[n] = true
	return fmt.Sprint(p)
}

func MissMeetsAParameter(given map[int]bool, n int) int {
	set := map[int]bool{}
	if given != nil {
		set = given
	}
	set[n] = true
	return len(set)
}

func MissFunctionValue(n int) int {
	size := []func(map[int]bool) int{func(set map[int]bool) int { return len(set) }}
	set := map[int]bool{}
	set[n] = true
	return size[0](set)
}

func MissOnlyASize(words []string) bool {
	size := len(words)
	set := make(map[string]bool, size)
	return set["a"]
}
