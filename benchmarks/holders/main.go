//go:build linux

// Holders measures what hotpath holders costs a process and itself, on a heap and on one ten times as large.
//
//	go run ./benchmarks/holders
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"example.com/hotpath/internal/measure/stats"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/sys/usage"
)

func main() {
	log.SetFlags(0)
	objects := flag.Int("objects", 3_000_000, "the `number` of objects in the larger heap")
	rounds := flag.Int("rounds", 5, "take the median of this `number` of rounds")
	flag.Parse()
	if err := run(*objects, *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(objects, rounds int) error {
	dir, err := os.MkdirTemp("", "hotpath-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-o", dir,
		"example.com/hotpath", "example.com/hotpath/benchmarks/holders/subject")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	small, err := measure(dir, objects/10, rounds)
	if err != nil {
		return err
	}
	large, err := measure(dir, objects, rounds)
	if err != nil {
		return err
	}

	fmt.Printf("%s objects, %s live\n", unit.Number(float64(objects)), unit.Size(large.heap))
	missed := false
	row := func(name, detail string, figure, most float64) {
		verdict := "met"
		if figure > most {
			verdict, missed = "MISSED", true
		}
		fmt.Printf("%-44s %6.2f  at most %-5g %-7s %s\n", name, figure, most, verdict, detail)
	}
	row("pause / a bare copy of the mappings", fmt.Sprintf("%.3f s and %.3f s", large.pause, large.bare),
		large.pause/large.bare, 2)
	row("seconds of CPU for 3 million objects", "", large.cpu*3e6/float64(objects), 5)
	row("peak memory / live heap", unit.Size(large.peak), large.peak/large.heap, 2)
	row("CPU / that for a tenth of the objects", fmt.Sprintf("%.2f s and %.2f s", large.cpu, small.cpu),
		large.cpu/small.cpu, 15)
	row("% off the runtime's live heap", "", 100*max(large.found-large.heap, large.heap-large.found)/large.heap, 5)
	row("% without a typed path", "", 100*(1-large.typed/large.found), 5)
	if missed {
		return errors.New("a target was missed")
	}
	return nil
}

// A result has seconds and bytes.
type result struct {
	pause, bare, cpu         float64
	heap, found, typed, peak float64
}

func measure(dir string, objects, rounds int) (r result, err error) {
	subject := exec.Command(filepath.Join(dir, "subject"), strconv.Itoa(objects))
	input, inputErr := subject.StdinPipe()
	output, outputErr := subject.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, subject.Start()); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, input.Close(), subject.Wait()) }()
	if _, err := fmt.Fscan(output, &r.heap); err != nil {
		return r, err
	}

	var pauses, copies, cpus []float64
	for range rounds {
		took, err := bareCopy(subject.Process.Pid)
		if err != nil {
			return r, err
		}
		usage.LowerInheritedPeak()
		var text bytes.Buffer
		cmd := exec.Command(filepath.Join(dir, "hotpath"), "holders", "-json", "-pid", strconv.Itoa(subject.Process.Pid))
		cmd.Dir, cmd.Stdout = dir, &text
		used, err := usage.Run(cmd)
		if err != nil {
			return r, fmt.Errorf("%s: %w", cmd, err)
		}
		var report struct {
			Live  float64 `json:"live_bytes"`
			Typed float64 `json:"typed_bytes"`
			Pause float64 `json:"pause_seconds"`
		}
		if err := json.Unmarshal(text.Bytes(), &report); err != nil {
			return r, err
		}
		pauses, copies, cpus = append(pauses, report.Pause), append(copies, took.Seconds()), append(cpus, used.CPU.Seconds())
		r.found, r.typed, r.peak = report.Live, report.Typed, max(r.peak, float64(used.PeakBytes))
	}
	r.pause, r.bare, r.cpu = stats.Median(pauses), stats.Median(copies), stats.Median(cpus)
	return r, nil
}

// bareCopy times process_vm_readv on the writable mappings of a process.
func bareCopy(pid int) (took time.Duration, err error) {
	const piece = 1 << 30
	process, err := memory.OpenProcess(pid)
	if err != nil {
		return 0, err
	}
	defer process.Close()
	mappings, err := process.Mappings()
	for _, m := range mappings {
		for at := m.Start; m.Mode == "rw-p" && at < m.Limit; at += piece {
			began, size := time.Now(), int(min(piece, m.Limit-at))
			to, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
			if err != nil {
				return 0, err
			}
			local := unix.Iovec{Base: &to[0]}
			local.SetLen(size)
			_, err = unix.ProcessVMReadv(pid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(at), Len: size}}, 0)
			took += time.Since(began)
			if err := errors.Join(err, unix.Munmap(to)); err != nil {
				return 0, err
			}
		}
	}
	return took, err
}
