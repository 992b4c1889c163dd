package perfevent

import (
	"cmp"
	"encoding/binary"
	"runtime"
	"slices"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/profile/symbol"
)

// A sample is the addresses on a stack, from the leaf, and the first bytes of that stack.
type sample struct {
	chain []uint64
	top   []byte
}

// stacks makes a profile that is like the runtime's own.
type stacks struct {
	*profile.Builder
	program   *memory.Program
	mapping   profile.MappingID
	locations map[uint64][]profile.LocationID // one or none
	stack     []profile.LocationID
}

func newStacks(program *memory.Program) *stacks {
	cpu := profile.ValueType{Name: "cpu", Unit: "nanoseconds"}
	b := profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: int64(period),
	})
	m := program.Code
	m.HasFunctions, m.HasFiles, m.HasLines, m.HasInlineFrames = true, true, true, true
	return &stacks{Builder: b, program: program, mapping: b.Mapping(m), locations: map[uint64][]profile.LocationID{}}
}

func (s *stacks) add(one sample) {
	if len(one.chain) == 0 {
		return
	}
	s.stack = s.stack[:0]
	for i, pc := range s.withCaller(one) {
		if i > 0 {
			pc-- // the call, and not what follows it
		}
		s.stack = append(s.stack, s.location(pc)...)
	}
	s.Sample(s.stack, []int64{1, int64(period)}, profile.NoLabels)
}

func (s *stacks) isGo(pc uint64) bool {
	_, found := s.program.Funcs.Lookup(pc - s.program.Bias)
	return found
}

// withCaller mends the chain of a leaf that has no frame, or none yet. The frame pointer is then still
// its caller's, and so the kernel has skipped that.
func (s *stacks) withCaller(one sample) []uint64 {
	pc := one.chain[0] - s.program.Bias
	leaf, found := s.program.Funcs.Lookup(pc)
	if !found || runtime.GOARCH != "amd64" {
		return one.chain
	}
	size := leaf.FrameBytes(pc)
	if size < 0 || size+8 > len(one.top) {
		return one.chain
	}
	caller := binary.LittleEndian.Uint64(one.top[size:])
	if !s.isGo(caller) || size > 0 && len(one.chain) > 1 && one.chain[1] == caller {
		return one.chain
	}
	return slices.Insert(one.chain, 1, caller)
}

func (s *stacks) location(pc uint64) []profile.LocationID {
	if known, found := s.locations[pc]; found {
		return known
	}
	loc := profile.Location{Address: pc, Mapping: s.mapping}
	calls := s.program.Funcs.Calls(pc - s.program.Bias)
	if len(calls) == 0 { // C code, or the kernel's clock
		var frame symbol.Frame
		if s.program.Code.Start <= pc && pc < s.program.Code.Limit {
			frame = s.program.FrameAt(pc - s.program.Bias)
		}
		frame.Function = cmp.Or(frame.Function, "runtime._ExternalCode")
		calls, loc = []symbol.Call{{Frame: frame}}, profile.Location{Mapping: profile.NoMapping}
	}
	for _, c := range calls {
		if !c.IsWrapper && c.Function != "runtime.goexit" {
			f := profile.Function{Name: c.Function, SystemName: c.Function, File: c.File, StartLine: int64(c.StartLine)}
			loc.Lines = append(loc.Lines, profile.Line{Function: s.Function(f), Line: int64(c.Line)})
		}
	}
	s.locations[pc] = nil
	if len(loc.Lines) > 0 {
		s.locations[pc] = []profile.LocationID{s.Location(loc)}
	}
	return s.locations[pc]
}
