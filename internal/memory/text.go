package memory

import (
	"fmt"
	"strconv"
)

// Size prints bytes with three digits. As in pprof, a kB is 1,024 bytes.
func Size(bytes float64) string {
	units := []string{"B", "kB", "MB", "GB", "TB", "PB"}
	for len(units) > 1 && bytes >= 999.5 {
		bytes, units = bytes/1024, units[1:]
	}
	decimals := 0
	if units[0] != "B" && bytes < 9.995 {
		decimals = 2
	} else if units[0] != "B" && bytes < 99.95 {
		decimals = 1
	}
	return strconv.FormatFloat(bytes, 'f', decimals, 64) + " " + units[0]
}

// Table returns a heading, and a line for each part that says what it is.
func (b Breakdown) Table() (heading string, lines []string) {
	add := func(name string, bytes int64, meaning string) {
		share := 100 * float64(bytes) / float64(max(1, b.Total()))
		lines = append(lines, fmt.Sprintf("%-10s %8s %4.0f%%   %s", name, Size(float64(bytes)), share, meaning))
	}
	add("live heap", b.Live, "reachable objects, which is all that a heap profile shows")
	add("garbage", b.Garbage, "objects that await a collection; GOGC and GOMEMLIMIT bound it")
	add("idle", b.Idle, "free heap that Go has not given back to the system")
	add("stacks", b.Stacks, "of goroutines and threads")
	add("runtime", b.Runtime, "the tables of the allocator, the collector and the profiler")
	if b.RSS == 0 {
		return Size(float64(b.Total())) + " held by Go", lines
	}
	add("outside Go", b.Outside, "cgo, mmap, and the program's own code")
	return Size(float64(b.RSS)) + " resident", lines
}
