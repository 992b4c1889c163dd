package heap

import (
	"encoding/binary"
	"slices"

	"example.com/hotpath/internal/profile/symbol"
)

// A goroutine is one that has not ended.
type goroutine struct {
	record    uint64 // the address of its g
	low, high uint64 // of its stack
	sp        uint64
	waitsFor  string // as the runtime says it; "" unless it is parked
	frames    []frame
	registers []uint64
	objects   []stackObject // in order

	group uint32       // its vertex
	line  symbol.Frame // of the user's, where it stands
	roots []*Root      // that have counted it
}

// A frame is a call on a stack.
type frame struct {
	*site
	sp, top uint64 // the arguments begin at top
	// A frame that was interrupted has no map, so any word may be a pointer.
	interrupted bool
}

// A site is an address in the code at which frames stand.
type site struct {
	symbol.Func
	pc     uint64 // in the file
	name   string
	size   int
	calls  []symbol.Call
	locals []local
}

// stacks unwinds goroutines as the collector does.
type stacks struct {
	*pointerMaps
	constants uint64 // the address from which the masks of stack objects count
	sites     map[uint64]*site
}

func (s *stacks) siteAt(pc uint64) *site {
	at, known := s.sites[pc]
	if !known {
		if f, found := s.program.Funcs.Lookup(pc - s.program.Bias); found {
			at = &site{Func: f, pc: pc - s.program.Bias, name: f.Name(), locals: s.info.locals(f.Entry+s.program.Bias, pc)}
			at.size, at.calls = f.FrameBytes(at.pc), s.program.Funcs.Calls(at.pc)
		}
		s.sites[pc] = at
	}
	return at
}

// goroutines returns all of them, with their frames.
func (s *stacks) goroutines() (list []*goroutine) {
	d := s.info
	of := func(selector string) field { return d.field("runtime.g", selector) }
	status, reason, low, high, m := of("atomicstatus"), of("waitreason"), of("stack.lo"), of("stack.hi"), of("m")
	savedPC, savedSP, syscallPC, syscallSP := of("sched.pc"), of("sched.sp"), of("syscallpc"), of("syscallsp")
	vdsoPC, vdsoSP := d.field("runtime.m", "vdsoPC"), d.field("runtime.m", "vdsoSP")
	is := func(name string) uint64 { return d.constant("runtime._G" + name) }
	scanning, running := is("scan"), is("running")
	parked, absent := []uint64{is("waiting"), is("leaked")}, []uint64{is("idle"), is("dead"), is("deadextra")}
	reasons := d.global("runtime.waitReasonStrings", "").offset

	for _, record := range s.elements(0, d.global("runtime.allgs", "")) {
		state := s.get(record, status) &^ scanning
		if slices.Contains(absent, state) {
			continue
		}
		g := &goroutine{record: record, low: s.get(record, low), high: s.get(record, high)}
		if slices.Contains(parked, state) {
			at := reasons + 2*wordSize*s.get(record, reason)
			g.waitsFor = string(s.bytes(s.word(at), s.word(at+wordSize)))
		}
		pc, sp := s.get(record, savedPC), s.get(record, savedSP)
		on := slices.IndexFunc(s.threads, func(t thread) bool { return g.low <= t.sp && t.sp < g.high })
		switch m := s.get(record, m); {
		case s.get(record, syscallSP) != 0:
			pc, sp, on = s.get(record, syscallPC), s.get(record, syscallSP), -1
		case on >= 0:
			pc, sp, g.registers = s.threads[on].pc, s.threads[on].sp, s.threads[on].registers
		case state == running && s.get(m, vdsoSP) != 0:
			pc, sp = s.get(m, vdsoPC), s.get(m, vdsoSP)
		}
		s.unwind(g, pc, sp, on >= 0)
		list = append(list, g)
	}
	return list
}

func (s *stacks) unwind(g *goroutine, pc, sp uint64, interrupted bool) {
	if sp < g.low || sp >= g.high { // it is in a signal handler, so all its stack may be in use
		pc, sp = 0, g.low
	}
	g.sp = sp
	for sp < g.high {
		at := s.siteAt(pc)
		if !interrupted && at != nil && at.pc != at.Entry {
			at = s.siteAt(pc - 1) // the call, and not what follows it
		}
		if at == nil || at.size < 0 {
			g.frames = append(g.frames, frame{&site{}, sp, g.high, true})
			return
		}
		if at.IsTop() {
			return
		}
		isInjected := at.name == "runtime.asyncPreempt" || at.name == "runtime.sigpanic"
		f := frame{at, sp, sp + uint64(at.size) + wordSize, interrupted || isInjected}
		g.frames = append(g.frames, f)
		// A call of assembly, such as the write barrier, need not be at a safe point.
		interrupted = isInjected || interrupted && at.IsAssembly()
		pc, sp = s.word(f.top-wordSize), f.top
	}
}

// The compiler's tables for a function.
const (
	stackMapIndex                         = 1
	argumentMaps, localMaps, stackObjects = 0, 1, 2
)

// A stackObject is a variable whose address is taken. It is live only if something live points to it.
type stackObject struct {
	address, size, words, mask uint64
}

// markStack marks the pointers that are live on the stack of g. Those are given too.
func (s *stacks) markStack(g *goroutine, pointers []uint64) {
	mark := func(address uint64) {
		s.mark(address)
		pointers = append(pointers, s.word(address))
	}
	for _, f := range g.frames {
		g.objects = append(g.objects, s.markFrame(g, f, mark)...)
	}
	objects := g.objects
	for len(pointers) > 0 {
		p := pointers[len(pointers)-1]
		pointers = pointers[:len(pointers)-1]
		i, found := slices.BinarySearchFunc(objects, p, func(o stackObject, p uint64) int {
			switch {
			case p < o.address:
				return 1
			case p >= o.address+o.size:
				return -1
			}
			return 0
		})
		if found {
			o := objects[i]
			objects[i].words = 0
			s.markWords(o.address, s.bytes(o.mask, (o.words+7)/8), o.words, mark)
		}
	}
}

// markFrame returns the stack objects of the frame, in order.
func (s *stacks) markFrame(g *goroutine, f frame, mark func(address uint64)) (objects []stackObject) {
	guess := func(start, end uint64) {
		for at := start; at < min(end, g.high); at += wordSize {
			if word := s.word(at); s.isAllocated(word) || g.low <= word && word < g.high {
				mark(at)
			}
		}
	}
	if f.name == "" {
		guess(f.sp, f.top)
		return nil
	}
	localsTop := f.top - wordSize // below the return address, and the frame pointer if there is one
	if localsTop > f.sp {
		localsTop -= wordSize
	}
	index := max(0, f.PCData(stackMapIndex, f.pc))
	if mask, words, found := stackMap(f.FuncData(localMaps), index); found && !f.interrupted {
		s.markWords(localsTop-words*wordSize, mask, words, mark)
	} else {
		guess(f.sp, localsTop)
	}
	if mask, words, found := stackMap(f.FuncData(argumentMaps), index); found && !f.interrupted {
		s.markWords(f.top, mask, words, mark)
	} else {
		guess(f.top, f.top+uint64(max(0, f.ArgBytes())))
	}

	const recordSize = 16
	records := f.FuncData(stackObjects)
	if records == nil {
		return nil
	}
	for record := range slices.Chunk(records[wordSize:][:recordSize*binary.LittleEndian.Uint64(records)], recordSize) {
		number := func(i int) uint64 { return uint64(int32(binary.LittleEndian.Uint32(record[4*i:]))) }
		o := stackObject{f.top + number(0), number(1), number(2) / wordSize, s.constants + number(3)}
		if int64(number(0)) < 0 {
			o.address = localsTop + number(0)
		}
		if o.address >= f.sp { // or else the frame is not set up yet
			objects = append(objects, o)
		}
	}
	return objects
}

// stackMap returns one of the masks of a function.
func stackMap(maps []byte, index int) (mask []byte, words uint64, found bool) {
	if maps == nil {
		return nil, 0, false
	}
	count, words := int(binary.LittleEndian.Uint32(maps)), uint64(binary.LittleEndian.Uint32(maps[4:]))
	size := int(words+7) / 8
	if index >= count {
		return nil, 0, words == 0
	}
	return maps[8+index*size:][:size], words, true
}
