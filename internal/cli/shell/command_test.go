package shell

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile/query"
)

func TestArgumentsComeInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		want := query.Defaults()
		want.NodeCount, want.Sort, want.Focus, want.Ignore, want.Output = r.IntN(99), query.ByCum, "main", "gc", "out.txt"
		args := []string{strconv.Itoa(want.NodeCount), "-cum", "main", "-gc", []string{">out.txt", "> out.txt"}[r.IntN(2)]}
		r.Shuffle(len(args), func(i, j int) { args[i], args[j] = args[j], args[i] })
		if got, err := parseCommand(strings.Fields("tree "+strings.Join(args, " ")), query.Defaults()); err != nil || got.options != want {
			t.Fatalf("%q gives %+v, %v", args, got.options, err)
		}
	}
}

// FuzzCommand checks that a command writes no file unless it has a ">".
func FuzzCommand(f *testing.F) {
	f.Add("top10 -cum main -gc > out")
	f.Add("list main 3")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Fields(line)
		if len(words) == 0 {
			return
		}
		c, err := parseCommand(words, query.Defaults())
		if err == nil && (!strings.HasPrefix(words[0], c.format.Name) || c.options.Output != "" && !strings.Contains(line, ">")) {
			t.Fatalf("it gives %+v", c)
		}
	})
}
