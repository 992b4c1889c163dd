package tune

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/usage"
)

// probe runs the workload once with the collector's log, and returns its heap and how long it took.
// The live heap is known only where a collection ends, so they are made frequent.
func (s *session) probe(ctx context.Context) (h heap, length time.Duration, err error) {
	s.reporter.Doing("measuring the live heap")
	pkg, binary := s.workload.Package, filepath.Join(s.scratch, "probe", "probe.exe")
	toolchain, err := pkg.Toolchain(ctx)
	if err = cmp.Or(err, os.Mkdir(filepath.Dir(binary), 0o700)); err != nil {
		return h, 0, err
	}
	if err := s.workload.Build(ctx, pkg, toolchain, gotool.Build{Output: binary}); err != nil {
		return h, 0, err
	}
	usage.LowerInheritedPeak()
	env := []string{"GOGC=25", "GOMEMLIMIT=off", "GODEBUG=" + os.Getenv("GODEBUG") + ",gctrace=1"}
	for _, cmd := range s.workload.Commands(ctx, binary, env) {
		one, used, err := s.probeOne(cmd)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return h, 0, err
		}
		h.live, h.roots, h.outside = max(h.live, one.live), max(h.roots, one.roots), max(h.outside, one.outside)
		h.allocated, h.runtime, length = max(h.allocated, one.allocated), max(h.runtime, one.runtime), length+used.Wall
	}
	return h, length, nil
}

func (s *session) probeOne(cmd *proc.Cmd) (h heap, used usage.Usage, err error) {
	log, err := os.CreateTemp(s.scratch, "")
	if err != nil {
		return h, used, err
	}
	defer log.Close()
	cmd.Stderr = log
	if s.input != nil {
		if _, err := s.input.Seek(0, io.SeekStart); err != nil {
			return h, used, err
		}
		cmd.Stdin = s.input
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return h, used, fmt.Errorf("%s cannot be run: %w", s.workload.Package.ImportPath, err)
	}
	used, _ = usage.Wait(cmd.Cmd, start) // the comparison speaks of a status
	cmd.End()
	size, _ := log.Seek(0, io.SeekEnd)
	h, largest := readCollections(io.NewSectionReader(log, 0, size))
	h.runtime = 3*mebibyte + h.roots
	h.outside = max(0, float64(used.PeakBytes)-slack*largest-h.runtime)
	return h, used, nil
}

// readCollections reads the log of GODEBUG=gctrace=1, among whatever else a program prints.
// It also returns the largest size of the heap.
func readCollections(log io.Reader) (h heap, largest float64) {
	sizes := regexp.MustCompile(` \d+->(\d+)->(\d+) MB, \d+ MB goal, (\d+) MB stacks, (\d+) MB globals`)
	lines, before := bufio.NewReader(log), 0.0
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return h, largest
		}
		fields := sizes.FindSubmatch(line)
		if fields == nil {
			continue
		}
		bytes := func(i int) float64 {
			whole, _ := strconv.ParseFloat(string(fields[i]), 64)
			return whole * mebibyte
		}
		const roundedOff = mebibyte / 2
		end, live := bytes(1)+roundedOff, bytes(2)+roundedOff
		h.live, h.roots, largest = max(h.live, live), max(h.roots, bytes(3)+bytes(4)), max(largest, end)
		h.allocated, before = h.allocated+max(end-before, roundedOff), live
	}
}
