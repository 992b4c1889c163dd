package symbol

import (
	"debug/dwarf"
	"debug/macho"
	"io"
	"strings"

	"example.com/hotpath/internal/profile"
)

type machOFormat struct{ *macho.File }

func readMachO(r io.ReaderAt) (object, error) {
	file, err := macho.NewFile(r)
	if err != nil {
		return object{}, err
	}
	o := object{arch: strings.ToLower(strings.TrimPrefix(file.Cpu.String(), "Cpu")), format: machOFormat{file}}
	for _, s := range file.Sections {
		if s.Offset != 0 && s.Seg != "__DWARF" {
			o.sections = append(o.sections, section{
				name: s.Name, address: s.Addr, size: s.Size, content: s,
				code: holdsInstructions(s), writable: strings.HasPrefix(s.Seg, "__DATA"),
			})
		}
	}
	return o, nil
}

func holdsInstructions(s *macho.Section) bool {
	const pureInstructions = 1 << 31
	return s.Flags&pureInstructions != 0 || s.Name == "__text"
}

func (f machOFormat) readSymbols() []Symbol {
	if f.Symtab == nil {
		return nil
	}
	const debuggerEntry = 0xe0
	var symbols []Symbol
	for _, s := range f.Symtab.Syms {
		if s.Type&debuggerEntry == 0 && s.Sect > 0 && int(s.Sect) <= len(f.Sections) {
			home := f.Sections[s.Sect-1]
			symbols = append(symbols, Symbol{s.Name, s.Value, home.Addr + home.Size - s.Value, holdsInstructions(home)})
		}
	}
	return endAtNext(symbols)
}

func (f machOFormat) readDWARF() (*dwarf.Data, error) { return f.DWARF() }

func (f machOFormat) bias(m *profile.Mapping) uint64 {
	if text := f.Segment("__TEXT"); text != nil {
		return m.Start - text.Addr
	}
	return 0
}

func (machOFormat) relocate(*section, []byte) {}
