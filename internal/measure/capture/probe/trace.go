package probe

import (
	"os"
	"path/filepath"
	"runtime/trace"
	"sync"
)

var tracer struct {
	sync.Mutex
	file *os.File // nil unless it runs
}

// A boundedTrace ends the trace once it has used up its room.
type boundedTrace struct {
	file *os.File
	room int64
}

func (b *boundedTrace) Write(p []byte) (int, error) {
	n, err := b.file.Write(p)
	if b.room >= 0 && b.room < int64(n) {
		go stopTrace("trace-large") // which waits for the writes
	}
	b.room -= int64(n)
	return n, err
}

func startTrace(room int64) {
	if room == 0 {
		return
	}
	tracer.Lock()
	defer tracer.Unlock()
	file, err := os.Create(filepath.Join(folder, "trace"))
	if err == nil && trace.Start(&boundedTrace{file, room}) == nil {
		tracer.file = file
	}
}

func isTracing() bool {
	tracer.Lock()
	defer tracer.Unlock()
	return tracer.file != nil
}

// stopTrace marks the reason, if the program goes on.
func stopTrace(reason string) {
	tracer.Lock()
	defer tracer.Unlock()
	if tracer.file == nil {
		return
	}
	trace.Stop()
	tracer.file.Close()
	tracer.file = nil
	if reason != "" {
		mark(reason)
	}
}
