package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

// timeRules explains one recording of each package again and again, so that the
// benchmarks' own time is left out.
func (l lab) timeRules() error {
	const rounds = 5
	fmt.Println("| Package | With the rules | With `-rules=false` | Ratio | Target |\n|---|--:|--:|--:|--:|")
	for _, subject := range [][2]string{
		{"./examples/leftpad/slow", "."}, {"text/tabwriter", "Pyramid/100$"}, {"regexp", "Compile$|Find$"},
		{"encoding/json", "CodeDecoder|CodeMarshal$"}, {"net/http", "ReadRequestChrome|HeaderWriteSubset"},
	} {
		recording := filepath.Join(l.dir, filepath.Base(subject[0]))
		if _, err := output(".", l.hotpath, "record", "-o", recording, "-benchtime=500ms", "-bench", subject[1], subject[0]); err != nil {
			return err
		}
		var times [2][]time.Duration
		for range 1 + rounds { // the first warms go's cache
			for side, flag := range []string{"-rules=true", "-rules=false"} {
				start := time.Now()
				if _, err := output(".", l.hotpath, "explain", flag, recording); err != nil {
					return err
				}
				times[side] = append(times[side], time.Since(start))
			}
		}
		with, without := slices.Sorted(slices.Values(times[0][1:]))[rounds/2], slices.Sorted(slices.Values(times[1][1:]))[rounds/2]
		fmt.Printf("| %s | %.2f s | %.2f s | %.0fx | under 2 s |\n", subject[0], with.Seconds(), without.Seconds(), float64(with)/float64(without))
	}
	fmt.Println()
	return nil
}
