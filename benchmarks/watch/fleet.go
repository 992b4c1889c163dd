package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/stats"
)

const fleetInterval = 10 * time.Second

// fleet measures hotpath while it watches many services, each a process of its own.
func (l *lab) fleet() ([]row, error) {
	const mostCores, mostMegabytes, mostGrowth = 0.25, 200, 1.1

	args := []string{"-every", fleetInterval.String()}
	for range l.targets {
		s, err := l.startService()
		if err != nil {
			return nil, err
		}
		defer s.stop()
		args = append(args, s.url)
	}
	w, err := l.startWatch(l.length, args...)
	if err != nil {
		return nil, err
	}
	var resident []float64
	for end := time.Now().Add(l.length); time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		resident = append(resident, megabytes(w.Process.Pid, "VmRSS:"))
	}
	peak := max(slices.Max(resident), megabytes(w.Process.Pid, "VmHWM:"))
	if err := w.finish(int(l.length/fleetInterval) - 1); err != nil {
		return nil, err
	}

	cores := (w.ProcessState.UserTime() + w.ProcessState.SystemTime()).Seconds() / l.length.Seconds()
	third := len(resident) / 3
	growth := stats.Median(resident[2*third:]) / stats.Median(resident[third:2*third])
	name := fmt.Sprintf("%d targets of %d stacks, every %v: ", l.targets, l.stacks, fleetInterval)
	return []row{
		{name + "CPU", fmt.Sprintf("%.3f cores", cores), fmt.Sprint("under ", mostCores), cores < mostCores},
		{name + "peak memory", fmt.Sprintf("%.0f MB", peak), fmt.Sprint("under ", mostMegabytes), 0 < peak && peak < mostMegabytes},
		{name + "memory in the last third over the second", fmt.Sprintf("%.2fx", growth), fmt.Sprintf("under %.2fx", mostGrowth), growth < mostGrowth},
	}, nil
}

// megabytes returns a size from the status of a process, or zero if that has ended.
func megabytes(pid int, field string) (size float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field)
	_, _ = fmt.Sscan(rest, &size) // it stays zero
	return size / 1024
}
