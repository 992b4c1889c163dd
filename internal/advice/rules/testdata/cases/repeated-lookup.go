package cases

import "strings"

func Tested(ages map[string]int, name string) int {
	if _, ok := ages[name]; ok {
		return ages[name] * ages[name]
	}
	return -1
}

func EarlyReturn(sizes map[int]string, n int) string {
	if _, known := sizes[n]; !known {
		return "none"
	}
	return sizes[n] + strings.ToUpper(sizes[n])
}

func Plain(scores map[int]int, n int) (out []int) {
	if scores[n] > 2 {
		out = append(out, scores[n])
	}
	return append(out, scores[n])
}

func Count(words []string, counts map[string]int) int {
	for _, word := range words {
		counts[word] = counts[word] - (len(word) - 1)
	}
	return len(counts)
}

type account struct{ calls, total int }

type bank struct{ accounts map[int]*account }

func (b *bank) pay(id, n int) {
	b.accounts[id].calls++
	b.accounts[id].total += n
}

func ThroughPointers(id, n int) int {
	b := &bank{map[int]*account{1: {}}}
	b.pay(id, n)
	return b.accounts[1].total
}

func MissAliasedMap(a map[int]int, n int) int {
	b := a
	first := a[n]
	b[1] = 7
	return first + a[n]
}

func bump(m map[int]int) int { m[1]++; return 0 }

func MissCallBetween(m map[int]int, n int) int {
	first := m[n]
	if bump(m) == 0 {
		return first + m[n]
	}
	return 0
}

func MissLaterInLoop(m map[int]int, n int) (sum int) {
	sum = m[n]
	for i := 0; i < 2; i++ {
		sum += m[n]
		delete(m, 1)
	}
	return sum
}

func MissKeyThroughPointer(m map[int]int, n int) int {
	p := &n
	first := m[n]
	*p = 1
	return first + m[n]
}

func MissChangedVariable(m map[int]int, n int) int {
	v := m[n]
	v++
	return v + m[n]
}

func MissConditional(m map[int]int, keys []int) int {
	if len(keys) > 0 && m[keys[0]] > 0 {
		return m[keys[0]]
	}
	return 0
}

func MissHiddenName(m map[int]int, n int, ok bool) (int, bool) {
	if _, ok := m[n]; !ok {
		return 0, false
	}
	return m[n], ok
}

type scope struct{ names map[int]int }

type resolver struct{ *scope }

func (r *resolver) missPromoted(outer *scope, n int) int {
	inner := r.names[n]
	r.scope = outer
	return inner + r.names[n]
}

func MissEmbeddedPointer(inner, outer map[int]int, n int) int {
	return (&resolver{&scope{inner}}).missPromoted(&scope{outer}, n)
}

func MissGroupOfDeclarations(m map[int]int, n int) int {
	first := m[n]
	var (
		zero   = bump(m)
		second = m[n]
	)
	return first + zero + second
}

type nested struct{ resolver }

func MissEmbeddedTwice(inner, outer map[int]int, n int) int {
	r := &nested{resolver{&scope{inner}}}
	first := r.names[n]
	r.resolver = resolver{&scope{outer}}
	return first + r.names[n]
}
