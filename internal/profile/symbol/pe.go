package symbol

import (
	"debug/dwarf"
	"debug/pe"
	"io"

	"example.com/hotpath/internal/profile"
)

type peFormat struct {
	*pe.File
	imageBase uint64
}

func readPE(r io.ReaderAt) (object, error) {
	file, err := pe.NewFile(r)
	if err != nil {
		return object{}, err
	}
	f := peFormat{File: file}
	switch header := file.OptionalHeader.(type) {
	case *pe.OptionalHeader32:
		f.imageBase = uint64(header.ImageBase)
	case *pe.OptionalHeader64:
		f.imageBase = header.ImageBase
	default:
		return object{}, errNotBinary
	}
	o := object{arch: f.arch(), format: f}
	for _, s := range f.Sections {
		if s.Characteristics&pe.IMAGE_SCN_MEM_DISCARDABLE == 0 {
			o.sections = append(o.sections, section{
				name: s.Name, address: f.imageBase + uint64(s.VirtualAddress), size: uint64(s.Size), content: s,
				code: s.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0, writable: s.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0,
			})
		}
	}
	return o, nil
}

func (f peFormat) arch() string {
	switch f.Machine {
	case pe.IMAGE_FILE_MACHINE_AMD64:
		return "amd64"
	case pe.IMAGE_FILE_MACHINE_I386:
		return "386"
	case pe.IMAGE_FILE_MACHINE_ARM64:
		return "arm64"
	}
	return ""
}

func (f peFormat) readSymbols() []Symbol {
	var symbols []Symbol
	for _, s := range f.Symbols {
		if s.SectionNumber <= 0 || int(s.SectionNumber) > len(f.Sections) {
			continue
		}
		if home := f.Sections[s.SectionNumber-1]; s.Name != home.Name && s.Value <= home.VirtualSize {
			symbols = append(symbols, Symbol{
				Name: s.Name, Address: f.imageBase + uint64(home.VirtualAddress) + uint64(s.Value),
				Size: uint64(home.VirtualSize - s.Value), code: home.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0,
			})
		}
	}
	return endAtNext(symbols)
}

func (f peFormat) readDWARF() (*dwarf.Data, error) { return f.DWARF() }

func (f peFormat) bias(m *profile.Mapping) uint64 { return m.Start - f.imageBase }

func (peFormat) relocate(*section, []byte) {}
