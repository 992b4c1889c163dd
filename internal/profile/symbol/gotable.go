package symbol

import (
	"bytes"
	"debug/gosym"
	"encoding/binary"
	"strings"
)

// A goTable is the table of functions and lines that the Go runtime needs for
// itself, so that stripping leaves it.
type goTable struct{ table *gosym.Table }

func (t *goTable) functionAt(address uint64) *gosym.Func {
	if t == nil {
		return nil
	}
	return t.table.PCToFunc(address)
}

func (t *goTable) frameAt(address uint64) Frame {
	if t.functionAt(address) == nil {
		return Frame{}
	}
	file, line, function := t.table.PCToLine(address)
	if line < 0 && !strings.Contains(function.Name, ".") {
		return Frame{} // C code, which the Go linker lists without lines
	}
	return Frame{function.Name, file, line}
}

// A goHeader is the start of a Go table.
type goHeader struct {
	data     []byte // the table, and perhaps more
	address  uint64
	order    binary.ByteOrder
	wordSize int
	relative bool // addresses count from the start of Go's code, as since Go 1.18
}

const goHeaderSize = 8 + 8*8

func parseGoHeader(data []byte, address uint64) (goHeader, bool) {
	if len(data) < goHeaderSize || data[4] != 0 || data[5] != 0 || data[7] != 4 && data[7] != 8 {
		return goHeader{}, false
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		switch magic := order.Uint32(data); magic {
		case 0xfffffff0, 0xfffffff1, 0xfffffffa, 0xfffffffb:
			h := goHeader{data, address, order, int(data[7]), magic <= 0xfffffff1}
			// The reader allocates for as many functions as the header claims.
			functions := h.field(0)
			return h, functions > 0 && functions < uint64(len(data))/8
		}
	}
	return goHeader{}, false
}

func (h goHeader) word(data []byte, i int) uint64 {
	if h.wordSize == 4 {
		return uint64(h.order.Uint32(data[4*i:]))
	}
	return h.order.Uint64(data[8*i:])
}

func (h goHeader) field(i int) uint64 { return h.word(h.data[8:], i) }

// The positions of some words in a table's header, and in the runtime's moduledata.
const (
	headerFiles, headerText, headerNames = 1, 2, 3
	moduleHeader, moduleNames            = 0, 1
	moduleText                           = 22
)

func (b *Binary) readGoTable() *goTable {
	h, found := b.findGoHeader()
	if !found || h.relative && h.field(headerFiles) > uint64(len(h.data)) {
		return nil
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(h.data, b.goTextStart(h)))
	if err != nil {
		return nil
	}
	return &goTable{table}
}

func (b *Binary) findGoHeader() (goHeader, bool) {
	isGo := false
	for i := range b.sections {
		s := &b.sections[i]
		if strings.HasSuffix(s.name, "gopclntab") {
			return parseGoHeader(s.read(s.address, s.size), s.address)
		}
		isGo = isGo || s.name == ".go.buildinfo" || s.name == ".rdata" // PE has no section that tells
	}
	if !isGo {
		return goHeader{}, false
	}
	// The table lies among other data.
	for i := range b.sections {
		s := &b.sections[i]
		if s.name != ".rdata" && s.name != ".data.rel.ro" && s.name != ".rodata" {
			continue
		}
		data := s.read(s.address, s.size)
		for at := 0; ; at++ {
			next := bytes.Index(data[at+min(1, len(data)-at):], []byte("\xff\xff\xff\x00\x00"))
			if next < 0 {
				break
			}
			at += next
			if h, ok := parseGoHeader(data[at:], s.address+uint64(at)); ok && h.namesFollow() {
				return h, true
			}
		}
	}
	return goHeader{}, false
}

// namesFollow tells a header from bytes that only start like one.
func (h goHeader) namesFollow() bool {
	names := h.field(headerNames)
	if !h.relative {
		names = h.field(headerNames - 1)
	}
	return names >= uint64(8+7*h.wordSize) && names <= 256
}

// goTextStart returns the address from which the table counts. After external
// linking that is not the start of the code section, as C code comes first.
func (b *Binary) goTextStart(h goHeader) uint64 {
	if !h.relative {
		return 0
	}
	for _, s := range b.symbols() {
		if s.Name == "runtime.text" {
			return s.Address
		}
	}
	if module := b.findModule(h); module != nil {
		return h.pointer(module, moduleText)
	}
	if s := b.sectionAt(h.field(headerText)); s != nil && s.code {
		return h.field(headerText)
	}
	for _, s := range b.sections {
		if s.name == ".text" || s.name == "__text" {
			return s.address
		}
	}
	return 0
}

// findModule returns the runtime's moduledata, which starts with pointers into the table, or nil.
func (b *Binary) findModule(h goHeader) []byte {
	header, names := uint32(h.address), uint32(h.address+h.field(headerNames))
	for i := range b.sections {
		s := &b.sections[i]
		if !s.writable {
			continue
		}
		data := s.read(s.address, s.size)
		b.relocate(s, data)
		for ; len(data) > (moduleText+1)*h.wordSize; data = data[h.wordSize:] {
			if uint32(h.word(data, moduleHeader)) != header || uint32(h.word(data, moduleNames)) != names {
				continue
			}
			if code := b.sectionAt(h.pointer(data, moduleText)); code != nil && code.code {
				return data
			}
		}
	}
	return nil
}

// pointer returns an address in the moduledata. Only its low half counts: Mach-O keeps notes for the loader above.
func (h goHeader) pointer(module []byte, i int) uint64 {
	return h.address + uint64(int32(uint32(h.word(module, i))-uint32(h.address)))
}
