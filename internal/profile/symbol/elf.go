package symbol

import (
	"debug/dwarf"
	"debug/elf"
	"encoding/hex"
	"io"
	"strings"

	"example.com/hotpath/internal/profile"
)

type elfFormat struct{ *elf.File }

func readELF(r io.ReaderAt) (object, error) {
	file, err := elf.NewFile(r)
	if err != nil {
		return object{}, err
	}
	f := elfFormat{file}
	o := object{arch: f.arch(), buildID: f.buildID(), format: f}
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS && s.ReaderAt != nil {
			o.sections = append(o.sections, section{
				name: s.Name, address: s.Addr, size: s.Size, content: s,
				code: s.Flags&elf.SHF_EXECINSTR != 0, writable: s.Flags&elf.SHF_WRITE != 0,
			})
		}
	}
	return o, nil
}

func (f elfFormat) arch() string {
	switch f.Machine {
	case elf.EM_X86_64:
		return "amd64"
	case elf.EM_386:
		return "386"
	case elf.EM_AARCH64:
		return "arm64"
	case elf.EM_ARM:
		return "arm"
	}
	return strings.ToLower(strings.TrimPrefix(f.Machine.String(), "EM_"))
}

// buildID returns the GNU build id, which is the one that profilers record.
func (f elfFormat) buildID() string {
	const header, typeBuildID, maxNotes = 12, 3, 1 << 16
	padded := func(size uint64) uint64 { return (size + 3) &^ 3 }
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		notes, _ := io.ReadAll(io.LimitReader(s.Open(), maxNotes))
		for len(notes) >= header {
			nameSize, size := uint64(f.ByteOrder.Uint32(notes)), uint64(f.ByteOrder.Uint32(notes[4:]))
			start := header + padded(nameSize)
			if start+size > uint64(len(notes)) {
				break
			}
			if f.ByteOrder.Uint32(notes[8:]) == typeBuildID && string(notes[header:header+nameSize]) == "GNU\x00" {
				return hex.EncodeToString(notes[start : start+size])
			}
			notes = notes[min(start+padded(size), uint64(len(notes))):]
		}
	}
	return ""
}

func (f elfFormat) readSymbols() []Symbol {
	all, _ := f.Symbols()
	if len(all) == 0 {
		all, _ = f.DynamicSymbols() // what stripping leaves
	}
	symbols := make([]Symbol, 0, len(all))
	for _, s := range all {
		kind := elf.ST_TYPE(s.Info)
		// On ARM, names like $x only mark where code and data begin.
		isMarker := kind == elf.STT_NOTYPE && strings.HasPrefix(s.Name, "$")
		if s.Section == elf.SHN_UNDEF || int(s.Section) >= len(f.Sections) ||
			s.Name == "" || kind == elf.STT_TLS || isMarker {
			continue
		}
		if f.Machine == elf.EM_ARM && kind == elf.STT_FUNC {
			s.Value &^= 1 // the mark of Thumb code
		}
		symbols = append(symbols, Symbol{s.Name, s.Value, s.Size, f.Sections[s.Section].Flags&elf.SHF_EXECINSTR != 0})
	}
	return symbols
}

func (f elfFormat) readDWARF() (*dwarf.Data, error) { return f.DWARF() }

func (f elfFormat) bias(m *profile.Mapping) uint64 {
	var first *elf.Prog
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD || p.Flags&elf.PF_X == 0 {
			continue
		}
		if f.Type == elf.ET_EXEC && m.Start < p.Vaddr+p.Memsz && p.Vaddr < m.Limit {
			return 0
		}
		// The mapping shows the file from m.Offset on: all of the segment, or a later part.
		end := m.Offset + (m.Limit - m.Start)
		if m.Offset < p.Off+p.Filesz && (p.Off <= m.Offset || p.Off+p.Filesz <= end) && p.Filesz > 0 {
			return m.Start - m.Offset - (p.Vaddr - p.Off)
		}
		if first == nil {
			first = p
		}
	}
	if first == nil {
		return 0
	}
	// The offsets are of no use, as in a file of debug information alone.
	return m.Start - (first.Vaddr - first.Vaddr%max(first.Align, 1))
}

func (f elfFormat) relocate(s *section, data []byte) {
	table := f.Section(".rela.dyn")
	if table == nil {
		table = f.Section(".rela") //nolint:misspell // the Go linker's name for it
	}
	if table == nil || f.Class != elf.ELFCLASS64 {
		return
	}
	const entrySize = 24 // place, symbol and type, addend
	entries, _ := table.Data()
	for ; len(entries) >= entrySize; entries = entries[entrySize:] {
		offset, info := f.ByteOrder.Uint64(entries)-s.address, f.ByteOrder.Uint64(entries[8:])
		if elf.R_SYM64(info) == 0 && offset < uint64(len(data)) {
			copy(data[offset:], entries[16:entrySize])
		}
	}
}
