package symbol

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"encoding/binary"
	"errors"
	"fmt"
	"go/version"
	"sort"
	"strings"
)

// A FuncTable is the part of the Go runtime's table that debug/gosym leaves out: inlined calls, the
// sizes of frames, and the collector's maps of them. Stripping leaves all of that.
type FuncTable struct {
	Build *buildinfo.BuildInfo

	binary                          *Binary
	order                           binary.ByteOrder
	text, quantum                   uint64
	count                           int
	names, units, files, pcs, funcs []byte
	funcData                        []byte
	wrapperID                       byte
}

// ErrNotGo is the error for a binary that has no Go in it.
var ErrNotGo = errors.New("it is not a Go program")

// FuncTable reads the table of a program that was built with Go 1.20 to 1.27.
func (b *Binary) FuncTable() (t *FuncTable, err error) {
	b.guard(func() { t, err = b.readFuncTable() })
	return t, cmp.Or(b.damage, err)
}

func (b *Binary) readFuncTable() (*FuncTable, error) {
	build, err := buildinfo.Read(b.file)
	if err != nil {
		return nil, ErrNotGo
	}
	release, _, _ := strings.Cut(build.GoVersion, " ") // experiments follow
	release = version.Lang(release)
	moduleFuncData := 40 // the position of moduledata.gofunc
	switch {
	case version.Compare(release, "go1.20") < 0, version.Compare(release, "go1.27") > 0:
		return nil, fmt.Errorf("it was built with %s, whose tables this hotpath does not know; "+
			"build it with Go 1.26 or 1.27, or install a newer hotpath", build.GoVersion)
	case release == "go1.27":
		moduleFuncData = 43
	}
	var module []byte
	h, found := b.findGoHeader()
	if found {
		module = b.findModule(h)
	}
	if module == nil {
		return nil, errors.New("its table of functions is missing; build it without a packer or an obfuscator")
	}
	part := func(i int) []byte { return h.data[h.field(headerNames+i):] }
	funcData := h.pointer(module, moduleFuncData)
	section := b.sectionAt(funcData)
	t := &FuncTable{
		Build: build, binary: b, order: h.order,
		text: h.pointer(module, moduleText), quantum: uint64(h.data[6]), count: int(h.field(0)),
		names: part(0), units: part(1), files: part(2), pcs: part(3), funcs: part(4),
		funcData: section.read(funcData, section.size),
	}
	for i := range t.count { // its number changes with the release, but it is always the last
		t.wrapperID = max(t.wrapperID, t.at(i).record[funcID])
	}
	return t, nil
}

// A Func is a function in a FuncTable. Its methods take addresses within it, and panic if the table is damaged.
type Func struct {
	Entry  uint64
	table  *FuncTable
	record []byte
}

// The offsets in the runtime's _func.
const (
	funcName, funcArgs, funcSP, funcFile, funcLine = 4, 8, 16, 20, 24
	funcPCDataCount, funcUnit, funcStartLine       = 28, 32, 36
	funcID, funcFlags, funcDataCount, funcSize     = 40, 41, 43, 44
)

func (t *FuncTable) at(i int) Func {
	return Func{t.text + uint64(t.order.Uint32(t.funcs[8*i:])), t, t.funcs[t.order.Uint32(t.funcs[8*i+4:]):]}
}

// Lookup returns the function whose code holds pc.
func (t *FuncTable) Lookup(pc uint64) (Func, bool) {
	// One more entry marks the end of the code.
	next := sort.Search(t.count+1, func(i int) bool { return t.text+uint64(t.order.Uint32(t.funcs[8*i:])) > pc })
	if next == 0 || next > t.count {
		return Func{}, false
	}
	f := t.at(next - 1)
	return f, f.field(funcSP) != 0 // or else it is C code
}

func (f Func) field(offset int) int { return int(int32(f.table.order.Uint32(f.record[offset:]))) }

func cString(data []byte) string { return string(data[:bytes.IndexByte(data, 0)]) }

// Name returns the name that the linker has for f.
func (f Func) Name() string { return cString(f.table.names[f.field(funcName):]) }

// ArgBytes returns the size of the arguments in the caller's frame. It is negative if that varies.
func (f Func) ArgBytes() int { return f.field(funcArgs) }

// IsTop reports whether f is where a stack begins.
func (f Func) IsTop() bool { return f.record[funcFlags]&1 != 0 }

// IsAssembly reports whether f was written in assembly.
func (f Func) IsAssembly() bool { return f.record[funcFlags]&4 != 0 }

// FrameBytes returns by how much the stack has grown at pc since f was entered, or -1.
func (f Func) FrameBytes(pc uint64) int { return f.value(f.field(funcSP), pc) }

// PCData returns the value at pc in one of the compiler's tables, or -1.
func (f Func) PCData(table int, pc uint64) int {
	if table >= f.field(funcPCDataCount) {
		return -1
	}
	return f.value(f.field(funcSize+4*table), pc)
}

// FuncData returns the bytes from one of the compiler's records on, or nil.
func (f Func) FuncData(i int) []byte {
	if i >= int(f.record[funcDataCount]) {
		return nil
	}
	if offset := f.field(funcSize + 4*(f.field(funcPCDataCount)+i)); offset >= 0 {
		return f.table.funcData[offset:]
	}
	return nil
}

// value reads a list of pairs: a change of the value, and for how much code it then holds.
func (f Func) value(offset int, pc uint64) int {
	if offset == 0 {
		return -1
	}
	value, end, data := -1, f.Entry, f.table.pcs[offset:]
	for data[0] != 0 || end == f.Entry {
		change, n := binary.Varint(data)
		length, m := binary.Uvarint(data[n:])
		value, end, data = value+int(change), end+length*f.table.quantum, data[n+m:]
		if pc < end {
			return value
		}
	}
	return -1
}

// A Call is a function that is active at some address.
type Call struct {
	Frame
	StartLine int
	IsWrapper bool // the compiler made it, and the runtime leaves it out of stacks
}

// Calls returns those at pc, from the innermost inlined call to the function that holds the code.
// It returns none if that is not Go code.
func (t *FuncTable) Calls(pc uint64) (calls []Call) {
	const inlineIndex, inlineTree, inlineSize, deepest = 2, 3, 16, 1000
	t.binary.guard(func() {
		f, found := t.Lookup(pc)
		for found && len(calls) < deepest {
			call := Call{Frame: Frame{Line: f.value(f.field(funcLine), pc)}}
			if file := f.value(f.field(funcFile), pc); file >= 0 {
				call.File = cString(t.files[t.order.Uint32(t.units[4*(f.field(funcUnit)+file):]):])
			}
			index := f.PCData(inlineIndex, pc)
			if found = index >= 0; found {
				inlined := f.FuncData(inlineTree)[inlineSize*index:]
				call.IsWrapper, call.Function = inlined[0] == t.wrapperID, cString(t.names[t.order.Uint32(inlined[4:]):])
				pc, call.StartLine = f.Entry+uint64(t.order.Uint32(inlined[8:])), int(t.order.Uint32(inlined[12:]))
			} else {
				call.IsWrapper, call.Function = f.record[funcID] == t.wrapperID, f.Name()
				call.StartLine = f.field(funcStartLine)
			}
			calls = append(calls, call)
		}
	})
	return calls
}
