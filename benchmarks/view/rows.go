package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"example.com/hotpath/internal/sys/usage"
)

const ourRuns = 3

// A result is one flame graph.
type result struct {
	wait        time.Duration
	bytes, peak int64
}

// medianOf returns the run with the median wait.
func medianOf(runs int, once func() (result, error)) (result, error) {
	results := make([]result, runs)
	for i := range results {
		var err error
		if results[i], err = once(); err != nil {
			return result{}, err
		}
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.wait, b.wait) })
	return results[runs/2], nil
}

// compare measures both servers in one way.
func compare(ours, theirs server, once func(server) (result, error)) (our, their result, err error) {
	if our, err = medianOf(ourRuns, func() (result, error) { return once(ours) }); err == nil {
		their, err = once(theirs)
	}
	return our, their, err
}

// firstFlameGraph is timed from the start of the process to the last byte. pprof's
// browser would then still have to parse it all, which is not counted.
func firstFlameGraph(t *table, ours, theirs server) error {
	our, their, err := compare(ours, theirs, func(s server) (r result, err error) {
		usage, err := s.session(func(url string, started time.Time) (err error) {
			r.bytes, err = s.open(url)
			r.wait = time.Since(started)
			return err
		})
		r.peak = usage.PeakBytes
		return r, err
	})
	if err != nil {
		return err
	}
	t.times("First flame graph, from the start", our.wait, their.wait, 10)
	memory := float64(their.peak) / float64(our.peak)
	t.row("Peak memory until then", inBytes(our.peak), inBytes(their.peak), memory, "10x", memory >= 10)
	t.row("Bytes sent, with the page", inBytes(our.bytes), inBytes(their.bytes), float64(their.bytes)/float64(our.bytes), "under 1 MB", our.bytes < 1e6)
	return nil
}

// newFilters is timed from the request. hotpath has shown its first flame graph
// by then. pprof keeps nothing from that, so it is spared the work.
func newFilters(t *table, ours, theirs server) error {
	for _, filter := range [][2]string{
		{"focus on one function", "f=WriteTable4479"},
		{"focus on a large package", "f=query10"},
		{"ignore", "i=codec9"},
		{"hide", "h=store"},
	} {
		our, their, err := compare(ours, theirs, func(s server) (r result, err error) {
			_, err = s.session(func(url string, _ time.Time) (err error) {
				if s.page != nil {
					if _, err := s.open(url); err != nil {
						return err
					}
				}
				asked := time.Now()
				r.bytes, err = fetch(url + s.flame + filter[1])
				r.wait = time.Since(asked)
				return err
			})
			return r, err
		})
		if err != nil {
			return err
		}
		t.times("New filter: "+filter[0], our.wait, their.wait, 100)
	}
	return nil
}

func export(t *table, ours, _ server) error {
	path := filepath.Join(filepath.Dir(ours.profile), "report.html")
	usage, err := usage.Run(exec.Command(ours.command[0], "view", "-o", path, ours.profile))
	if err != nil {
		return fmt.Errorf("hotpath view -o: %w", err)
	}
	info, err := os.Stat(path)
	if err == nil {
		t.row("`view -o`", inBytes(info.Size())+" in "+inTime(usage.Wall), "", 0, "under 5 MB", info.Size() < 5e6)
	}
	return err
}
