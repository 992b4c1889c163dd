// Trace measures what it costs to read an execution trace, beside go tool trace, and what it costs a
// saturated service to write one. It needs Unix, and about 2 GB of memory for go tool trace.
//
//	go run ./benchmarks/trace
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/usage"
)

// A lab has the programs, and a folder for what they write.
type lab struct {
	dir, hotpath string
	rounds       int
	length       time.Duration
	missed       bool
}

func main() {
	log.SetFlags(0)
	var l lab
	flag.IntVar(&l.rounds, "rounds", 5, "measure the cost to a service in this `number` of rounds")
	flag.DurationVar(&l.length, "d", 10*time.Second, "load it for this `time` on each side of a round")
	flag.StringVar(&l.hotpath, "binary", "", "measure this hotpath `program`, and not a new build")
	only := flag.String("run", "", "run only the parts that match this `regexp`: peer, large, cost")
	traceFile := flag.String("serve", "", "be the service, which writes its traces to this `file`")
	flag.Parse()
	if *traceFile != "" {
		log.Fatal(serve(*traceFile))
	}
	if err := l.run(*only); err != nil {
		log.Fatal(err)
	}
}

func (l *lab) run(only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if l.dir, err = os.MkdirTemp("", "hotpath-trace-"); err != nil {
		return err
	}
	defer os.RemoveAll(l.dir)
	if l.hotpath == "" {
		l.hotpath = filepath.Join(l.dir, "hotpath")
		build := exec.Command("go", "build", "-o", l.hotpath, "example.com/hotpath")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
	}
	fmt.Print("| Measure | Figure | Target |\n|---|---|---|\n")
	for _, part := range []struct {
		name    string
		measure func() error
	}{{"peer", l.peer}, {"large", l.large}, {"cost", l.cost}} {
		if wanted.MatchString(part.name) {
			if err := part.measure(); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	if l.missed {
		return errors.New("a target was missed")
	}
	return nil
}

func (l *lab) row(name, figure, target string, met bool) {
	if !met {
		l.missed, target = true, target+": MISSED"
	}
	fmt.Printf("| %s | %s | %s |\n", name, figure, target)
}

func (l *lab) command(args ...string) *exec.Cmd {
	cmd := exec.Command(l.hotpath, args...)
	cmd.Env = append(os.Environ(), "HOTPATH_CACHE=off")
	return cmd
}

const megabyte = 1e6

func (l *lab) peer() error {
	return errors.Join(l.beside("/calls", "requests that wait and call"), l.beside("/", "requests that do nothing"))
}

func (l *lab) beside(page, what string) error {
	path, err := l.takeTrace(page, 20*megabyte)
	if err != nil {
		return err
	}
	tool, err := exec.Command("go", "tool", "-n", "trace").Output()
	if err != nil {
		return err
	}
	ours, err := usage.Run(l.command("explain", path))
	if err != nil {
		return err
	}
	theirs, err := usage.Run(exec.Command(strings.TrimSpace(string(tool)), "-pprof=sync", path))
	if err != nil {
		return err
	}
	cpu, theirCPU := ours.CPU.Seconds(), theirs.CPU.Seconds()
	l.row("CPU time for 20 MB of "+what+", of that of `go tool trace -pprof=sync`",
		fmt.Sprintf("%.2f (%.1f s and %.1f s)", cpu/theirCPU, cpu, theirCPU), "0.2", cpu <= theirCPU/5)
	peak, theirPeak := float64(ours.PeakBytes)/megabyte, float64(theirs.PeakBytes)/megabyte
	l.row("Peak memory, likewise", fmt.Sprintf("%.3f (%.0f MB and %.0f MB)", peak/theirPeak, peak, theirPeak),
		"0.1", peak <= theirPeak/10)
	return nil
}

func (l *lab) large() error {
	path, err := l.takeTrace("/", 200*megabyte)
	if err != nil {
		return err
	}
	used, err := usage.Run(l.command("explain", path))
	if err != nil {
		return err
	}
	peak := float64(used.PeakBytes) / megabyte
	l.row("Peak memory for a trace of 200 MB",
		fmt.Sprintf("%.0f MB, in %.1f s of CPU", peak, used.CPU.Seconds()), "200 MB", peak < 200)
	return nil
}

// cost goes by the service's CPU time for a request, which is what bounds its rate once it is saturated.
func (l *lab) cost() error {
	s, err := startService(os.DevNull)
	if err != nil {
		return err
	}
	defer s.stop()
	measure := func(isWhole bool, flags ...string) (float64, error) {
		before, err := s.spent()
		if isWhole && err == nil {
			_, err = s.get("/trace/start")
			defer s.get("/trace/stop") //nolint:errcheck // the next start would fail
		}
		if err == nil {
			err = l.command(append([]string{"load", "-c=50", "-d", l.length.String(), s.url}, flags...)...).Run()
		}
		after, spentErr := s.spent()
		return (after.seconds - before.seconds) / (after.requests - before.requests), errors.Join(err, spentErr)
	}
	var whole, usual []float64
	for range l.rounds {
		traced, tracedErr := measure(true, "-trace=false")
		plain, plainErr := measure(false, "-trace=false")
		partly, partlyErr := measure(false)
		if err := errors.Join(tracedErr, plainErr, partlyErr); err != nil {
			return err
		}
		whole, usual = append(whole, traced/plain-1), append(usual, partly/plain-1)
	}
	slices.Sort(whole)
	slices.Sort(usual)
	figure := func(costs []float64) string {
		return fmt.Sprintf("%+.1f%% (%+.1f%% to %+.1f%%)",
			100*costs[len(costs)/2], 100*costs[0], 100*costs[len(costs)-1])
	}
	l.row("A saturated service's CPU time for a request, traced throughout", figure(whole), "", true)
	l.row("The same, traced as `load` does", figure(usual), "3%", usual[len(usual)/2] <= 0.03)
	return nil
}

// takeTrace has the service trace itself under load, until the file has a size.
func (l *lab) takeTrace(page string, size int64) (string, error) {
	path := filepath.Join(l.dir, "trace.out")
	s, err := startService(path)
	if err != nil {
		return "", err
	}
	defer s.stop()
	if _, err := s.get("/trace/start"); err != nil {
		return "", err
	}
	for written := int64(0); written < size; {
		if err := l.command("load", "-no-profile", "-c=50", "-n=10000", s.url+page).Run(); err != nil {
			return "", err
		}
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		written = info.Size()
	}
	_, err = s.get("/trace/stop")
	return path, err
}
