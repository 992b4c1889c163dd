package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A change is a version of the code under test.
type change struct {
	Passes    int
	Allocates bool
}

func unchanged() change { return change{Passes: 10} }

// source is the version as a file. A real commit also moves the code that it does not
// touch, so each has a function of another size that the benchmark never calls.
func (c change) source() string {
	extra := ""
	if c.Allocates {
		extra = "Kept = new([2]int)"
	}
	return fmt.Sprintf(`package subject

import (
	"strconv"
	"strings"
)

var Kept any

func Unrelated(x int) int {
%s	return x
}

// Total adds up the numbers in a line, several times over.
func Total(line string) (total int) {
	for range %d {
		for _, word := range strings.Fields(line) {
			n, _ := strconv.Atoi(word)
			total += n
		}
	}
	%s
	return total
}
`, strings.Repeat("\tx = x*x + 7\n", 20+rand.N(40)), c.Passes, extra)
}

const subjectTest = `package subject

import (
	"strings"
	"testing"
)

func TestUnrelated(t *testing.T) { t.Log(Unrelated(len(t.Name()))) }

func BenchmarkTotal(b *testing.B) {
	line := strings.Repeat("12 345 6789 0 ", 10)
	for b.Loop() {
		Total(line)
	}
}
`
