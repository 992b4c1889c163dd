package perfevent

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A sampler has a ring for each thread. The kernel cannot pass one on to a new thread.
type sampler struct {
	rings    map[int]*ring
	userOnly bool // the kernel does not let its own time be seen
	lost     uint64
	record   []byte
}

// A ring is the buffer in which the kernel leaves the samples of a thread.
type ring struct {
	fd      int
	mapping []byte
}

// follow samples the threads that are new, and lets go of those that have ended.
func (s *sampler) follow(threads []int) error {
	for id, r := range s.rings {
		if !slices.Contains(threads, id) {
			r.close()
			delete(s.rings, id)
		}
	}
	for _, id := range threads {
		if s.rings[id] != nil {
			continue
		}
		r, err := openRing(id, s.userOnly)
		if errors.Is(err, unix.EACCES) && !s.userOnly {
			s.userOnly = true
			r, err = openRing(id, true)
		}
		if err == nil {
			s.rings[id] = r
		} else if !errors.Is(err, unix.ESRCH) {
			paranoid, _ := os.ReadFile("/proc/sys/kernel/perf_event_paranoid")
			return refusal(err, strings.TrimSpace(string(paranoid)))
		}
	}
	return nil
}

var errNoLockedMemory = errors.New("its threads need more locked memory than this user may have; " +
	"raise kernel.perf_event_mlock_kb or ulimit -l, or run hotpath as root")

func refusal(err error, paranoid string) error {
	switch {
	case errors.Is(err, unix.EACCES), errors.Is(err, unix.EPERM):
		return fmt.Errorf("the kernel refuses perf_event_open, and kernel.perf_event_paranoid is %s; set that to 2 or less, "+
			"or run hotpath as root; a container needs CAP_PERFMON", paranoid)
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENODEV):
		return errors.New("this kernel or sandbox has no perf_event_open (CONFIG_PERF_EVENTS); serve net/http/pprof instead")
	}
	return err
}

func openRing(thread int, userOnly bool) (*ring, error) {
	const pages, topBytes = 8, 16
	attr := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK,
		Size:   uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
		Sample: uint64(period), Sample_type: unix.PERF_SAMPLE_CALLCHAIN | unix.PERF_SAMPLE_STACK_USER,
		Sample_stack_user: topBytes, Bits: unix.PerfBitExcludeCallchainKernel | unix.PerfBitExcludeHv,
	}
	if userOnly {
		attr.Bits |= unix.PerfBitExcludeKernel
	}
	fd, err := unix.PerfEventOpen(&attr, thread, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	mapping, err := unix.Mmap(fd, 0, (1+pages)*os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		unix.Close(fd)
		if errors.Is(err, unix.EPERM) {
			err = errNoLockedMemory
		}
		return nil, err
	}
	return &ring{fd, mapping}, nil
}

func (r *ring) close() {
	_ = unix.Munmap(r.mapping)
	unix.Close(r.fd)
}

func (s *sampler) close() { _ = s.follow(nil) } // it opens nothing

// drain passes on the samples so far. Each is valid only during the call.
func (s *sampler) drain(add func(sample)) {
	const headerSize = 8
	order := binary.NativeEndian
	for _, r := range s.rings {
		page, data := (*unix.PerfEventMmapPage)(unsafe.Pointer(&r.mapping[0])), r.mapping[os.Getpagesize():]
		head, tail := atomic.LoadUint64(&page.Data_head), page.Data_tail
		for tail < head {
			at := int(tail % uint64(len(data)))
			kind, size := order.Uint32(data[at:]), int(order.Uint16(data[at+6:]))
			s.record = append(s.record[:0], data[at:min(at+size, len(data))]...)
			s.record = append(s.record, data[:size-len(s.record)]...)
			switch body := s.record[headerSize:]; kind {
			case unix.PERF_RECORD_SAMPLE:
				add(parseSample(body))
			case unix.PERF_RECORD_LOST:
				s.lost += order.Uint64(body[8:])
			}
			tail += uint64(size)
		}
		atomic.StoreUint64(&page.Data_tail, tail)
	}
}

func parseSample(body []byte) (one sample) {
	const firstMarker = 1<<64 + unix.PERF_CONTEXT_MAX // these say whose addresses follow
	word := func() uint64 {
		value := binary.NativeEndian.Uint64(body)
		body = body[8:]
		return value
	}
	for range word() {
		if pc := word(); pc < firstMarker {
			one.chain = append(one.chain, pc)
		}
	}
	if size := word(); size > 0 {
		one.top, body = body[:size], body[size:]
		one.top = one.top[:word()]
	}
	return one
}
