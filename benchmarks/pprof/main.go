// Pprof measures hotpath beside go tool pprof. It makes its own inputs, runs
// the two in turn, checks that they print the same, and reports the ratios.
//
//	go run ./benchmarks/pprof
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"time"
)

func main() {
	log.SetFlags(0)
	only := flag.String("run", "", "measure only the rows that match this `regexp`")
	dir := flag.String("dir", "", "keep the inputs in this `folder`, and reuse those that are there")
	budget := flag.Duration("time", 6*time.Second, "repeat a row for about this long, and 3 times at least")
	flag.Parse()
	if err := run(*only, *dir, *budget); err != nil {
		log.Fatal(err)
	}
}

func run(only, dir string, budget time.Duration) error {
	selected, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "hotpath-benchmark-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	lab, err := newLab(dir)
	if err != nil {
		return err
	}

	fmt.Println("| Work | CPU time | Less | Target | Wall time | Less | Peak memory | Less | Target |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	missed := false
	for _, w := range workloads(lab) {
		if !selected.MatchString(w.name) {
			continue
		}
		ours, theirs, err := lab.compare(w, budget)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		cpu, memory := theirs.CPU.Seconds()/ours.CPU.Seconds(), float64(theirs.PeakBytes)/float64(ours.PeakBytes)
		missed = missed || cpu < w.cpuTarget || memory < w.memoryTarget
		fmt.Printf("| %s | %s / %s | %.1fx | %s | %s / %s | %.1fx | %d / %d MB | %.1fx | %s |\n", w.name,
			short(ours.CPU), short(theirs.CPU), cpu, verdict(cpu, w.cpuTarget),
			short(ours.Wall), short(theirs.Wall), theirs.Wall.Seconds()/ours.Wall.Seconds(),
			ours.PeakBytes>>20, theirs.PeakBytes>>20, memory, verdict(memory, w.memoryTarget))
	}
	fmt.Println("\nEach pair is hotpath / pprof, as medians.")
	if missed {
		return errors.New("a target was missed")
	}
	return nil
}

func short(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio < target:
		return fmt.Sprintf("**%.3gx, missed**", target)
	}
	return fmt.Sprintf("%.3gx", target)
}
