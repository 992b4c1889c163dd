// View measures the workbench beside go tool pprof -http, on a profile that it
// generates, and then times zooms in a real browser. At a million stacks, pprof
// needs some 12 GB of memory.
//
//	go run ./benchmarks/view
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// fullSize is the number of stacks that the targets are for.
const fullSize = 1_000_000

func main() {
	log.SetFlags(0)
	stacks := flag.Int("stacks", fullSize, "the `number` of stacks in the profile")
	flag.Parse()
	if err := run(*stacks); err != nil {
		log.Fatal(err)
	}
}

func run(stacks int) error {
	dir, err := os.MkdirTemp("", "hotpath-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	hotpath, profile := filepath.Join(dir, "hotpath.exe"), filepath.Join(dir, "cpu.pb.gz")
	_, buildErr := goCommand("build", "-o", hotpath, "example.com/hotpath")
	_, profileErr := goCommand("run", "example.com/hotpath/benchmarks/genprofile", fmt.Sprint("-samples=", stacks), "-o", profile)
	pprof, err := goCommand("tool", "-n", "pprof") // the binary itself, so that go's own time is not counted against it
	if err := errors.Join(buildErr, profileErr, err); err != nil {
		return err
	}
	ours := server{[]string{hotpath, "pprof"}, profile, []string{"/", "/api/overview"}, "/api/flame?px=2048&"}
	theirs := server{[]string{pprof}, profile, nil, "/ui/flamegraph?"}

	t := &table{judges: stacks >= fullSize}
	fmt.Printf("| On %d stacks | hotpath | pprof | Less | Target |\n|---|--:|--:|--:|--:|\n", stacks)
	for _, rows := range []func(*table, server, server) error{firstFlameGraph, newFilters, zooms, export} {
		if err := rows(t, ours, theirs); err != nil {
			return err
		}
	}
	fmt.Printf("\nhotpath's times are medians of %d runs, and pprof's are of one. Each run is a new process.\n", ourRuns)
	if t.missed {
		return errors.New("a target was missed")
	}
	return nil
}

func goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// A table prints rows as they are measured.
type table struct {
	judges bool // the targets apply
	missed bool
}

func (t *table) row(name, ours, theirs string, ratio float64, target string, met bool) {
	if !t.judges {
		target = ""
	} else if !met {
		t.missed, target = true, "**"+target+", missed**"
	}
	less := ""
	if ratio > 0 {
		less = fmt.Sprintf("%.0fx", ratio)
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", name, ours, theirs, less, target)
}

func (t *table) times(name string, ours, theirs time.Duration, target float64) {
	ratio := theirs.Seconds() / ours.Seconds()
	t.row(name, inTime(ours), inTime(theirs), ratio, fmt.Sprintf("%.0fx", target), ratio >= target)
}

func inTime(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}

func inBytes(n int64) string {
	if n < 10e6 {
		return fmt.Sprintf("%.2f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}
