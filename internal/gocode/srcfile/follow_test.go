package srcfile

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLinesAreFollowedWithinTheirFunction(t *testing.T) {
	old := newFile("a.go", `package a
func A() {
	for range 9 {
		re := compile()
		s += x
	}
}
func B() {
	s += x
}
`)
	now := newFile("b.go", `package a

func B() {
	if ok {
		s  +=  x // still
	}
}
func A() {
	re := compile()
	for range 9 {
		b.WriteString(x)
	}
}
`)
	want := map[int]int{1: 1, 2: 8, 3: 10, 4: 9, 6: 12, 7: 13, 8: 3, 9: 5, 10: 7}
	if got := Follow(old, now); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryStatementThatStaysIsFollowed(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		var old, now []string
		for i := range r.IntN(40) {
			line := []string{"}", "", "n++", fmt.Sprint("f", i, "()")}[min(r.IntN(6), 3)]
			if old = append(old, line); r.IntN(5) > 0 {
				now = append(now, line)
			}
			if r.IntN(5) == 0 {
				now = slices.Insert(now, r.IntN(len(now)+1), []string{"}", fmt.Sprint("g", i, "()")}[r.IntN(2)])
			}
		}
		pairs, taken := matchLines(old, now), map[int]bool{}
		for i, line := range old {
			j, isPaired := pairs[i]
			if isPaired && (taken[j] || now[j] != line) || !isPaired && strings.HasPrefix(line, "f") && slices.Contains(now, line) {
				t.Fatalf("seed %d: line %d of %q in %q: %v", seed, i, old, now, pairs)
			}
			if isPaired {
				taken[j] = true
			}
		}
		for i, j := range matchLines(old, old) {
			if i != j {
				t.Fatalf("seed %d: %q against itself moves line %d", seed, old, i)
			}
		}
	}
}
