package main

import (
	"fmt"
	"strings"

	"example.com/hotpath/internal/sys/usage"
)

// mostGrowth is what ten times the input may cost. It leaves room for sorting,
// and for tables that outgrow the processor's caches. What is quadratic costs 100.
const mostGrowth = 20

// A series is an input, its larger size, and the commands to run on it.
type series struct {
	input    string
	count    int
	commands []string
}

func allSeries() []series {
	top := []string{"pprof -top"}
	jobs := []string{"pprof -top", "explain", "view -o page.html"}
	reports := append([]string{
		"pprof -tree", "pprof -peek f1$", "pprof -traces", "pprof -tags", "pprof -raw", "pprof -folded",
		"pprof -proto", "pprof -callgrind", "pprof -dot", "pprof -dot -call_tree", "pprof -flame", "pprof -list f1$",
	}, jobs...)
	return []series{
		{"protobuf stacks", 200_000, reports},
		{"zstd stacks", 200_000, top},
		{"base64 stacks", 200_000, top},
		{"legacy stacks", 100_000, top},
		{"folded stacks", 100_000, jobs},
		{"debug=1 stacks", 50_000, jobs},
		{"goroutines", 50_000, jobs},
		{"frames of recursion", 1_000_000, reports},
		{"distinct frames", 100_000, reports},
		{"labels", 1_000_000, append([]string{"pprof -top -tagfocus id=7", "pprof -top -tagroot id"}, reports...)},
	}
}

func (l *lab) growth() error {
	fmt.Println("| Input | Command | CPU time, 1x / 10x | Growth | Peak memory, 1x / 10x | Growth |")
	fmt.Println("|---|---|--:|--:|--:|--:|")
	for _, s := range allSeries() {
		for _, command := range s.commands {
			if !l.selected.MatchString(s.input + " " + command) {
				continue
			}
			small, err := l.cost(command, s.input, s.count/10)
			if err != nil {
				return err
			}
			large, err := l.cost(command, s.input, s.count)
			if err != nil {
				return err
			}
			ratio := func(r float64) string { return l.judge(fmt.Sprintf("%.1fx", r), r <= mostGrowth) }
			fmt.Printf("| %d %s | `%s` | %.2f / %.2f s | %s | %d / %d MB | %s |\n", s.count, s.input, command,
				small.CPU.Seconds(), large.CPU.Seconds(), ratio(large.CPU.Seconds()/small.CPU.Seconds()),
				small.PeakBytes>>20, large.PeakBytes>>20, ratio(float64(large.PeakBytes)/float64(small.PeakBytes)))
		}
	}
	return nil
}

func (l *lab) cost(command, input string, count int) (usage.Usage, error) {
	path, err := l.input(input, count)
	if err != nil {
		return usage.Usage{}, err
	}
	usage, said, err := l.measure(l.hotpath, append(strings.Fields(command), path)...)
	if err != nil {
		err = fmt.Errorf("%s on %d %s, after %v of CPU: %w\n%.500s", command, count, input, usage.CPU, err, said)
	}
	return usage, err
}
