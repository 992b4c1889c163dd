// Watch measures what hotpath watch costs: itself, when it watches a fleet, and a
// service that it watches. It needs Linux, and about 5 GB of memory.
//
//	go run ./benchmarks/watch
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

type settings struct {
	targets, stacks, rounds int
	length                  time.Duration // of the fleet's watch
	binary                  string        // to measure, in place of a new build
}

// A lab has the programs, and a folder for what they write.
type lab struct {
	settings
	dir, hotpath, service string
}

// A row is one figure beside its target.
type row struct {
	name, figure, target string
	met                  bool
}

// A part measures some rows.
type part struct {
	name    string
	measure func(*lab) ([]row, error)
}

func parts() []part {
	return []part{{"fleet", (*lab).fleet}, {"throughput", (*lab).throughput}}
}

func main() {
	log.SetFlags(0)
	var s settings
	flag.IntVar(&s.targets, "targets", 200, "the `number` of services in the fleet")
	flag.IntVar(&s.stacks, "stacks", 1500, "about the `number` of stacks in a service's heap profile")
	flag.DurationVar(&s.length, "for", 150*time.Second, "watch the fleet for this `time`")
	flag.IntVar(&s.rounds, "rounds", 7, "measure throughput in this `number` of rounds, of a minute each")
	flag.StringVar(&s.binary, "binary", "", "measure this hotpath `program`, such as an earlier release")
	only := flag.String("run", "", "run only the parts that match this `regexp`")
	flag.Parse()
	if err := run(s, *only); err != nil {
		log.Fatal(err)
	}
}

func run(s settings, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if min(s.targets, s.stacks, s.rounds) < 1 || s.length < 3*fleetInterval {
		return fmt.Errorf("every number must be at least 1, and -for at least %v", 3*fleetInterval)
	}
	dir, err := os.MkdirTemp("", "hotpath-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := &lab{s, dir, filepath.Join(dir, "hotpath.exe"), filepath.Join(dir, "service.exe")}
	if err := errors.Join(build(l.hotpath, "example.com/hotpath"), l.buildService()); err != nil {
		return err
	}
	l.hotpath = cmp.Or(s.binary, l.hotpath)

	fmt.Println("| Measure | Figure | Target |")
	fmt.Println("|---|--:|--:|")
	var missed error
	for _, p := range parts() {
		if !wanted.MatchString(p.name) {
			continue
		}
		rows, err := p.measure(l)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		for _, r := range rows {
			fmt.Printf("| %s | %s | %s |\n", r.name, r.figure, r.target)
			if !r.met {
				missed = errors.New("a target was missed")
			}
		}
	}
	return missed
}

func build(binary string, sources ...string) error {
	if output, err := exec.Command("go", append([]string{"build", "-o", binary}, sources...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", filepath.Base(binary), err, output)
	}
	return nil
}
