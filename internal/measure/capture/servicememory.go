package capture

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
)

// A MemoryReading is what a service and its kernel say of its memory at one moment.
type MemoryReading struct {
	*memory.Stats
	// Bytes is the length of the answer, which the service's cost goes by. It is
	// set even if the reading failed.
	Bytes     int64
	Residence *memory.Residence // nil without a process
	// ProcessErr says why a process that was given has no Residence.
	ProcessErr error
}

// readMemory reads the statistics, which net/http/pprof has only at the end of the
// heap profile's text. process may be nil.
func (s *service) readMemory(ctx context.Context, process *memory.Process, parameters ...string) (m MemoryReading, err error) {
	const longestText = 1 << 30

	if process != nil { // first, as writing the text makes garbage that the statistics leave out
		m.Residence, m.ProcessErr = process.Residence()
	}
	body, err := s.client.Get(ctx, s.url("heap", append(parameters, "debug=1")...), s.patience)
	if err != nil {
		return m, err
	}
	defer body.Close()
	text := &io.LimitedReader{R: &batchReader{source: body}, N: longestText}
	m.Stats, err = memory.ReadStats(text)
	m.Bytes = longestText - text.N
	if errors.Is(err, memory.ErrNoStats) {
		err = errOtherAnswer
	}
	return m, err
}

// Divide says where the memory was. heap is a profile of about that moment.
// collected, which may be nil, is a reading at the end of a collection just after it.
func (m MemoryReading) Divide(heap *profile.Profile, collected *memory.Stats) memory.Breakdown {
	live := heap.Total("inuse_space")
	if collected != nil {
		// That count is exact, but for what a busy service allocated meanwhile.
		samplingError := math.Sqrt(float64(collected.HeapAlloc) * float64(heap.Period))
		if heap.Period == 0 || float64(collected.HeapAlloc-live) < 3*samplingError {
			live = collected.HeapAlloc
		}
	} else if heap.Period == 0 { // sampling is off
		live = m.HeapAlloc
	}
	if m.Residence != nil {
		return memory.DivideResident(m.Stats, live, m.Residence)
	}
	return memory.Divide(m.Stats, live)
}

// measureMemory returns where the service's memory is now, or nil, and the goal of its heap.
func (s *service) measureMemory(ctx context.Context, process *memory.Process) (_ *memory.Breakdown, goal int64) {
	reading, err := s.readMemory(ctx, process)
	var collected MemoryReading
	var heap *profile.Profile
	if err == nil && !s.noGC {
		collected, err = s.readMemory(ctx, nil, "gc=1")
	}
	if err == nil {
		heap, err = s.fetch(ctx, "heap")
	}
	if err != nil {
		s.warn("memory-missing", "there is no breakdown of memory: %s", withoutAdvice(err))
		return nil, 0
	}
	if reading.ProcessErr != nil {
		s.warn("process-unreadable", "memory outside Go is not shown: %v", reading.ProcessErr)
	}
	return new(reading.Divide(heap, collected.Stats)), cmp.Or(collected.Stats, reading.Stats).NextGC
}
