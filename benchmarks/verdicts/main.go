// Verdicts tries hotpath bench -base on known changes while a load comes and goes,
// beside go test -count 10 with benchstat, and prints a table in Markdown.
// Run it in the checkout. It needs git, and takes about 25 minutes.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	trials := []trial{
		{name: "Same code on both sides", flag: "same", change: unchanged(), times: 50, peerTimes: 8},
		{name: "10% more work", flag: "more", change: change{Passes: 11}, unit: "ns/op", times: 10, peerTimes: 3},
		{name: "One more allocation", flag: "alloc", change: change{Passes: 10, Allocates: true}, unit: "allocs/op", times: 5, peerTimes: 1},
		{name: "A 2x change", flag: "double", change: change{Passes: 20}, unit: "ns/op", times: 10, peerTimes: 2},
	}
	for i := range trials {
		t := &trials[i]
		flag.IntVar(&t.times, t.flag, t.times, "trials of hotpath: "+t.name)
		flag.IntVar(&t.peerTimes, "peer-"+t.flag, t.peerTimes, "trials of benchstat: "+t.name)
	}
	budget := flag.Duration("budget", time.Minute, "hotpath's budget where the time has changed")
	sameBudget := flag.Duration("same-budget", 8*time.Second, "hotpath's budget where it has not")
	workers := flag.Int("load", runtime.NumCPU(), "the most threads that the load keeps busy")
	flag.Parse()
	for i := range trials {
		trials[i].budget = *sameBudget
		if trials[i].unit == "ns/op" {
			trials[i].budget = *budget
		}
	}
	if err := run(trials, *workers); err != nil {
		log.Fatal(err)
	}
}

func run(trials []trial, workers int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := newLab(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(l.dir)
	go comeAndGo(ctx, workers)

	table := []string{"| Trial | hotpath | Median time | go test and benchstat | Median time | Target |", "|---|---|--:|---|--:|---|"}
	for _, t := range trials {
		var ours, theirs tally
		for i := range t.times {
			if err := ours.add(ctx, t, "hotpath", l.hotpath); err != nil {
				return err
			}
			for len(theirs) < (i+1)*t.peerTimes/t.times { // spread out, so that both meet the same weather
				if err := theirs.add(ctx, t, "benchstat", l.benchstat); err != nil {
					return err
				}
			}
		}
		if t.times > 0 {
			table = append(table, fmt.Sprintf("| %s | %s | %s | %s |", t.name, ours.cells(t), theirs.cells(t), t.target(ours, theirs)))
		}
	}
	_, err = fmt.Println(strings.Join(table, "\n"))
	return err
}
