package memory

import (
	"fmt"

	"example.com/hotpath/internal/sys/unit"
)

// Table returns a heading, and a line for each part that says what it is.
func (b Breakdown) Table() (heading string, lines []string) {
	add := func(name string, bytes int64, meaning string) {
		share := 100 * float64(bytes) / float64(max(1, b.Total()))
		lines = append(lines, fmt.Sprintf("%-10s %8s %4.0f%%   %s", name, unit.Size(float64(bytes)), share, meaning))
	}
	add("live heap", b.Live, "reachable objects, which is all that a heap profile shows")
	add("garbage", b.Garbage, "objects that no collection has seen yet; GOGC and GOMEMLIMIT bound it")
	add("idle", b.Idle, "free heap that Go has not given back to the system")
	add("stacks", b.Stacks, "of goroutines and threads")
	add("runtime", b.Runtime, "the tables of the allocator, the collector and the profiler")
	if b.RSS == 0 {
		return unit.Size(float64(b.Total())) + " held by Go", lines
	}
	add("outside Go", b.Outside, "cgo, mmap, and the program's own code")
	return unit.Size(float64(b.RSS)) + " resident", lines
}
