package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A subject is the code under test, in which the first of some benchmarks does more or less work.
type subject struct {
	allocates  bool // each pass makes garbage
	benchmarks int
}

// source is a version in which the first benchmark makes that many passes, and the others 100. A real
// commit also moves the code that it does not touch, so each has a function of another size that no benchmark calls.
func (s subject) source(passes int) string {
	pass := `for rest := line; rest != ""; {
			word, after, _ := strings.Cut(rest, " ")
			n, _ := strconv.Atoi(word)
			total, rest = total+n, after
		}`
	if s.allocates {
		pass = `for _, word := range strings.Fields(line) {
			n, _ := strconv.Atoi(word)
			total += n
		}`
	}
	var text strings.Builder
	text.WriteString("package subject\n\nimport (\n\"strconv\"\n\"strings\"\n)\n")
	fmt.Fprintf(&text, "\nfunc Unrelated(x int) int {\n%sreturn x\n}\n", strings.Repeat("x = x*x + 7\n", 20+rand.N(400)))
	for i := range s.benchmarks {
		fmt.Fprintf(&text, "\nfunc Total%d(line string) (total int) {\nfor range %d {\n%s\n}\nreturn\n}\n", i, passes, pass)
		passes = 100
	}
	return text.String()
}

// tests note when they first start, which is when the builds are over.
func (s subject) tests() string {
	var text strings.Builder
	text.WriteString(`package subject

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	_ = os.Mkdir(os.Getenv("STARTED"), 0o777)
	m.Run()
}

func TestUnrelated(t *testing.T) { t.Log(Unrelated(len(t.Name()))) }

const line = "12 345 6789 0 77 1024"
`)
	for i := range s.benchmarks {
		fmt.Fprintf(&text, "\nfunc BenchmarkTotal%d(b *testing.B) {\nfor b.Loop() {\nTotal%[1]d(line)\n}\n}\n", i)
	}
	return text.String()
}
