// Verdicts tries hotpath bench -base on known changes while ten other processes are busy,
// beside go test -count 10 with benchstat, and prints a table in Markdown.
// Run it in the checkout. It needs git, and takes about an hour and a half.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
)

func main() {
	log.SetFlags(0)
	pattern := flag.String("run", "", "only the trials whose \"NAME allocates=BOOL\" matches this `regexp`")
	times := flag.Int("times", 0, "repeat each trial this often, in place of its own number")
	busy := flag.Int("busy", 10, "the number of busy processes")
	spins := flag.Bool("spin", false, "be one of them")
	flag.Parse()
	if *spins {
		spin()
	}
	if err := run(*pattern, *times, *busy); err != nil {
		log.Fatal(err)
	}
}

func run(pattern string, times, busy int) error {
	chosen, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	tools, err := os.MkdirTemp("", "verdicts-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tools)
	_, err = lab{}.output(ctx, "go", "build", "-o", tools, "example.com/hotpath", "golang.org/x/perf/cmd/benchstat")
	if err != nil {
		return err
	}
	if err := startBusy(ctx, busy); err != nil {
		return err
	}
	fmt.Println("| Trial | The code | hotpath | Median time | go test and benchstat | Median time | Target |")
	fmt.Println("|---|---|---|--:|---|--:|---|")
	for _, t := range trials() {
		t.peerTimes, t.times = t.peerTimes*cmp.Or(times, t.times)/t.times, cmp.Or(times, t.times)
		for _, allocates := range []bool{false, true} {
			if !chosen.MatchString(fmt.Sprint(t.name, " allocates=", allocates)) {
				continue
			}
			row, err := t.run(ctx, lab{subject: subject{allocates, t.benchmarks}, tools: tools, passes: t.passes})
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			fmt.Println(row)
		}
	}
	return nil
}
