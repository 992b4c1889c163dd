package heap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/cgroup"
	"example.com/hotpath/internal/sys/unit"
)

var (
	errEnded  = errors.New("it has ended")
	errNoRoom = errors.New("there is no room")
)

// A Snapshot is the heap of a process at one moment. Analyze or Close it.
type Snapshot struct {
	*Process
	mirror
	time    time.Time
	pause   time.Duration
	threads []thread
	spans   []span
	slots   uint64 // in all the spans
	objects uint64 // that are allocated, live or not
}

// A thread has the registers of one that is stopped.
type thread struct {
	pc, sp    uint64
	registers []uint64
}

// A span is a run of pages with objects of one size.
type span struct {
	record          uint64 // the address of its mspan
	start, size     uint64
	elemSize, elems uint64
	firstSlot       uint64 // counting through all the spans
	noScan, isLarge bool
}

// Snapshot stops the process, copies what it takes to follow its pointers, and lets it go on.
// It never writes to it.
func (p *Process) Snapshot() (*Snapshot, error) { return p.snapshot(room(), true) }

// room is the memory that a copy may take. More could get the process under study killed, as it is the larger one.
func room() uint64 { return uint64(cgroup.FreeMemory(os.DirFS("/"))) }

// snapshot can first rehearse the copy while the process runs. Most of a copy's time goes to
// getting memory for it, and a lack of room then costs the process no pause.
func (p *Process) snapshot(room uint64, rehearses bool) (*Snapshot, error) {
	s := &Snapshot{Process: p}
	if err := s.capture(room, rehearses); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close discards the copy.
func (s *Snapshot) Close() { s.close() }

func (s *Snapshot) capture(room uint64, rehearses bool) error {
	if err := s.copyConstants(); err != nil {
		return err
	}
	if rehearses {
		if err := s.copyHeap(room); errors.Is(err, errNoRoom) { // any other may come of a change meanwhile
			return err
		}
		s.slots, s.objects = 0, 0
	}
	s.time = time.Now()
	defer func() { s.pause = time.Since(s.time) }()
	var copyErr error
	if err := s.whileStopped(func(threads []thread) { s.threads, copyErr = threads, s.copyHeap(room) }); err != nil {
		return s.failure(err)
	}
	return copyErr
}

// copyConstants copies the descriptors of types, for which the process need not be stopped.
func (s *Snapshot) copyConstants() (err error) {
	defer s.guard(&err)
	mappings, err := s.process.Mappings()
	if err != nil {
		return errEnded
	}
	s.add(mappings, func(m memory.Mapping) bool {
		return m.Mode == "r--p" && strings.TrimSuffix(m.File, " (deleted)") == s.program.Code.File
	})
	for _, r := range s.regions {
		s.want(r.start, r.size)
	}
	return s.fetch(s.pid)
}

// module returns a field of the runtime's description of the binary.
func (s *Snapshot) module(selector string) uint64 {
	return s.get(0, s.info.global("runtime.firstmoduledata", selector))
}

// copyHeap copies the variables, the runtime's records, the stacks, and the spans that have pointers.
// Strings and buffers are often most of a heap, and only their sizes are needed.
func (s *Snapshot) copyHeap(room uint64) (err error) {
	defer s.guard(&err)
	d := s.info
	mappings, err := s.process.Mappings()
	if err != nil || !s.program.IsRunning() {
		return errEnded
	}
	s.add(mappings, func(m memory.Mapping) bool { return m.Mode == "rw-p" })
	load := func(address, size uint64) {
		s.want(address, size)
		if err == nil {
			err = s.fetch(s.pid)
		}
	}
	loadGlobal := func(name, selector string) field {
		f := d.global(name, selector)
		load(f.offset, f.size)
		return f
	}
	loadGlobal("runtime.firstmoduledata", "")
	loadGlobal("runtime.gcController", "heapMarked")
	loadGlobal("runtime.MemProfileRate", "")
	load(s.module("data"), s.module("edata")-s.module("data"))
	load(s.module("bss"), s.module("ebss")-s.module("bss"))
	// The pointer maps of large types are found through words that follow the last variable without pointers.
	masks, end := s.module("noptrbss"), s.module("enoptrbss")
	last := slices.MaxFunc(d.globals, func(a, b global) int { return cmp.Compare(a.address, b.address) })
	if last.address > masks {
		masks = min(end, last.address+d.typeAt(last.typ).size)
	}
	s.want(masks, end-masks)
	// These chunks have the records of spans and of samples, and the pointer maps of large types.
	chunkSize := d.constant("runtime.persistentChunkSize")
	for chunk := s.get(0, loadGlobal("runtime.persistentChunks", "")); chunk != 0 && s.bytes(chunk, 1) == nil; {
		load(chunk, chunkSize)
		chunk = s.word(chunk)
	}
	all := loadGlobal("runtime.mheap_", "allspans")
	load(s.get(0, all), wordSize*s.word(all.offset+wordSize))
	for _, part := range []string{"data", "bss"} {
		s.want(s.module("gc"+part+"mask.bytedata"), s.module("gc"+part+"mask.n")/8+1)
	}
	if err != nil {
		return err
	}
	if s.module("next") != 0 {
		return errors.New("it has loaded a plugin or a shared Go library, whose variables hotpath cannot read")
	}
	s.readSpans(s.elements(0, all))

	const bytesPerObject = 64 // for the graph; its edges are guessed from the size of the copy
	if need := s.wanted + s.wanted/2 + bytesPerObject*s.objects; need > room {
		return fmt.Errorf("%w: its analysis needs about %s of memory, and %s is free; "+
			"run hotpath outside its container, or free some", errNoRoom, unit.Size(float64(need)), unit.Size(float64(room)))
	}
	return s.fetch(s.pid)
}

func (s *Snapshot) readSpans(records []uint64) {
	d := s.info
	of := func(name string) field { return d.field("runtime.mspan", name) }
	state, start, pages, class := of("state"), of("startAddr"), of("npages"), of("spanclass")
	elemSize, elems, allocated, allocBits := of("elemsize"), of("nelems"), of("allocCount"), of("allocBits")
	inUse, manual := d.constant("runtime.mSpanInUse"), d.constant("runtime.mSpanManual")
	spanPage, channelSize := d.constant("runtime.pageSize"), d.typeNamed("runtime.hchan").size
	s.spans = make([]span, 0, len(records))
	for _, record := range records {
		n := span{
			record: record, start: s.get(record, start), size: s.get(record, pages) * spanPage,
			elemSize: s.get(record, elemSize), elems: s.get(record, elems), firstSlot: s.slots,
			noScan: s.get(record, class)&1 != 0, isLarge: s.get(record, class)>>1 == 0,
		}
		switch state := s.get(record, state); {
		case state == manual: // stacks
			s.want(n.start, n.size)
			continue
		case state != inUse || n.elemSize == 0:
			continue
		case !n.noScan, n.elemSize-channelSize < 2*wordSize: // a channel has the type of what is being sent
			s.want(n.start, n.size)
		case n.isLarge: // it may be a channel, with its buffer
			s.want(n.start, 1)
		}
		s.want(s.get(record, allocBits), (n.elems+7)/8)
		s.spans = append(s.spans, n)
		s.slots, s.objects = s.slots+n.elems, s.objects+s.get(record, allocated)
		r, first, end := s.use(n.start, n.size)
		for page := first; page < end; page++ {
			r.spans[page] = uint32(len(s.spans))
		}
	}
}

// An object is a slot of a span.
type object struct {
	*span
	index uint64
}

func (o object) base() uint64 { return o.start + o.index*o.elemSize }
func (o object) end() uint64  { return o.base() + o.elemSize }

// objectAt returns the object that an address lies in.
func (s *Snapshot) objectAt(address uint64) (object, bool) {
	r, offset := s.find(address)
	if r == nil || r.spans[offset/pageSize] == 0 {
		return object{}, false
	}
	n := &s.spans[r.spans[offset/pageSize]-1]
	if index := (address - n.start) / n.elemSize; index < n.elems {
		return object{n, index}, true
	}
	return object{}, false
}
