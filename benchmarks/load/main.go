// Load measures hotpath load beside wrk and ab, which must be installed. It
// serves one small page on loopback, and runs the three against it in turn.
//
//	go run ./benchmarks/load
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"example.com/hotpath/internal/measure/stats"
)

// The targets, as hotpath's figure over wrk's.
const (
	leastRate = 1.0
	mostCPU   = 1.0
)

func main() {
	log.SetFlags(0)
	var s settings
	flag.IntVar(&s.connections, "c", 50, "the `number` of connections")
	flag.IntVar(&s.seconds, "d", 3, "the `seconds` that each run lasts")
	flag.IntVar(&s.threads, "threads", 2, "the `number` of wrk's threads, which is 2 unless it is told")
	rounds := flag.Int("rounds", 7, "run each program this `number` of times")
	flag.Parse()
	if err := run(s, *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(s settings, rounds int) error {
	if min(rounds, s.connections, s.seconds, s.threads) < 1 {
		return errors.New("every flag must be at least 1")
	}
	dir, err := os.MkdirTemp("", "hotpath-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	hotpath := filepath.Join(dir, "hotpath.exe")
	if output, err := exec.Command("go", "build", "-o", hotpath, "example.com/hotpath").CombinedOutput(); err != nil {
		return fmt.Errorf("building hotpath: %w\n%s", err, output)
	}
	server, err := startServer()
	if err != nil {
		return err
	}
	defer server.Close()

	all := clients(hotpath, server.url, s)
	results := make([][]result, len(all))
	for round := range rounds {
		// Each goes first in turn, so that no place in the order favours one.
		for place := range all {
			i := (round + place) % len(all)
			r, err := all[i].measure(server, s)
			if err != nil {
				return fmt.Errorf("%s: %w", all[i].name, err)
			}
			results[i] = append(results[i], r)
		}
	}
	return report(all, results)
}

// report prints medians. The first client is hotpath, and the second wrk.
func report(all []client, results [][]result) error {
	rate := func(r result) float64 { return r.perSecond }
	cpu := func(r result) float64 { return r.cpuEach.Seconds() }
	figures := func(client int, figure func(result) float64) (byRound []float64) {
		for _, r := range results[client] {
			byRound = append(byRound, figure(r))
		}
		return byRound
	}
	// A ratio is taken within a round, so that a noisy spell hits both of its sides.
	overWrk := func(client int, figure func(result) float64) float64 {
		ratios := figures(client, figure)
		for round, wrk := range figures(1, figure) {
			ratios[round] /= wrk
		}
		return stats.Median(ratios)
	}

	fmt.Println("| Program | Requests a second | Over wrk | CPU time for a request | Over wrk |")
	fmt.Println("|---|--:|--:|--:|--:|")
	for i, c := range all {
		fmt.Printf("| %s | %.0f | %.2fx | %.1f µs | %.2fx |\n",
			c.name, stats.Median(figures(i, rate)), overWrk(i, rate), stats.Median(figures(i, cpu))/time.Microsecond.Seconds(), overWrk(i, cpu))
	}
	fmt.Printf("| Target for hotpath | | at least %.2fx | | at most %.2fx |\n", leastRate, mostCPU)
	fmt.Printf("\nMedians of %d rounds.\n", len(results[0]))
	if overWrk(0, rate) < leastRate || overWrk(0, cpu) > mostCPU {
		return errors.New("a target was missed")
	}
	return nil
}
