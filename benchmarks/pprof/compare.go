package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/usage"
)

// compare runs the two programs in turn, so that a noisy spell hits both, and
// returns the medians.
func (l *lab) compare(w workload, budget time.Duration) (ours, theirs usage.Usage, err error) {
	inputs, err := w.inputs()
	if err != nil {
		return ours, theirs, err
	}
	ourInputs := inputs
	if w.fromStore {
		ourInputs, inputs = []string{"-type", filepath.Base(filepath.Dir(inputs[1])), inputs[0]}, inputs[1:]
	}
	flags := strings.Fields(w.flags)
	var ourRuns, theirRuns []usage.Usage
	for start := time.Now(); len(ourRuns) < 3 || time.Since(start) < budget; {
		our, ourOutput, ourErr := w.measure(l.hotpath, slices.Concat([]string{"pprof"}, flags, ourInputs))
		their, theirOutput, theirErr := w.measure(l.pprof, slices.Concat(strings.Fields(w.pprofFlags), flags, inputs))
		if err := errors.Join(ourErr, theirErr); err != nil {
			return ours, theirs, err
		}
		if !w.differs && ourOutput != theirOutput {
			return ours, theirs, errors.New("hotpath and pprof print different reports")
		}
		ourRuns, theirRuns = append(ourRuns, our), append(theirRuns, their)
	}
	return medians(ourRuns), medians(theirRuns), nil
}

// measure runs a program once, and returns a digest of its output.
func (w workload) measure(program string, args []string) (usage.Usage, string, error) {
	once := func(commands ...string) (usage.Usage, string, error) {
		cmd := exec.Command(program, args...)
		digest := sha256.New()
		var stdout, stderr strings.Builder
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(strings.Join(commands, "\n")), digest, &stderr
		if w.fromStore {
			cmd.Stdout = &stdout
		}
		usage, err := usage.Run(cmd)
		_, table, _ := strings.Cut(stdout.String(), "Showing nodes")
		if err != nil {
			err = fmt.Errorf("%s: %w\n%s", program, err, &stderr)
		}
		return usage, string(digest.Sum(nil)) + table, err
	}
	if w.shellQueries == nil {
		return once()
	}
	first, _, firstErr := once(w.shellQueries[0])
	all, digest, err := once(w.shellQueries...)
	further := time.Duration(len(w.shellQueries) - 1)
	all.CPU, all.Wall = (all.CPU-first.CPU)/further, (all.Wall-first.Wall)/further
	return all, digest, errors.Join(firstErr, err)
}

func medians(runs []usage.Usage) usage.Usage {
	return usage.Usage{
		CPU:       median(runs, func(u usage.Usage) time.Duration { return u.CPU }),
		Wall:      median(runs, func(u usage.Usage) time.Duration { return u.Wall }),
		PeakBytes: median(runs, func(u usage.Usage) int64 { return u.PeakBytes }),
	}
}

func median[T cmp.Ordered](runs []usage.Usage, field func(usage.Usage) T) T {
	slices.SortFunc(runs, func(a, b usage.Usage) int { return cmp.Compare(field(a), field(b)) })
	return field(runs[len(runs)/2])
}
