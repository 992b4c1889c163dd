// Package unzstd decompresses Zstandard (RFC 8878) with the standard library.
//
// Go exports its decoder only through debug/elf, for compressed sections, so the
// stream is presented as the last section of an ELF file. That decoder is linked
// already, and needs no more than 8 MiB of history. klauspost/compress/zstd would
// add 0.4 ms to every start of the program, for a format that is rarely met.
package unzstd

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// ErrCorrupt is the error for a damaged stream. One that is cut short gives io.ErrUnexpectedEOF.
var ErrCorrupt = errors.New("zstd: invalid compressed data, or a window above 8 MiB")

// Starts reports whether head is the start of a stream. A frame to skip may come first.
func Starts(head []byte) bool {
	const frame, skippableFrame = 0xfd2fb528, 0x184d2a50
	return len(head) >= 4 && (binary.LittleEndian.Uint32(head) == frame || binary.LittleEndian.Uint32(head)&^0xf == skippableFrame)
}

// NewReader returns a reader of what source decompresses to.
func NewReader(source io.Reader) (io.Reader, error) {
	w := &wrapper{head: elfHead(), source: source}
	file, err := elf.NewFile(w)
	if err != nil {
		return nil, fmt.Errorf("starting to read zstd: %w", err)
	}
	return reader{file.Sections[1].Open(), w}, nil
}

type reader struct {
	section io.Reader
	file    *wrapper
}

func (r reader) Read(buffer []byte) (int, error) {
	n, err := r.section.Read(buffer)
	switch {
	case err == nil:
	case r.file.err != nil:
		err = r.file.err
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = io.ErrUnexpectedEOF
	case errors.Is(err, io.EOF):
		err = io.EOF
	default:
		err = ErrCorrupt
	}
	return n, err
}

// elfHead returns all of a file but the content of its one section, which has no known end.
func elfHead() []byte {
	const endless = 1 << 60
	var head struct {
		elf.Header64
		Null, Section elf.Section64
		Compression   elf.Chdr64
	}
	headerSize, sectionSize := binary.Size(head.Header64), binary.Size(head.Section)
	copy(head.Ident[:], elf.ELFMAG)
	head.Ident[elf.EI_CLASS], head.Ident[elf.EI_DATA], head.Ident[elf.EI_VERSION] = byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)
	head.Version, head.Shoff, head.Shentsize, head.Shnum = uint32(elf.EV_CURRENT), uint64(headerSize), uint16(sectionSize), 2
	head.Section = elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_COMPRESSED), Off: uint64(headerSize + 2*sectionSize), Size: endless}
	head.Compression = elf.Chdr64{Type: uint32(elf.COMPRESS_ZSTD), Size: endless}
	encoded, _ := binary.Append(nil, binary.LittleEndian, &head) // it fails only for a type without a fixed size
	return encoded
}

// A wrapper is the ELF file. Past its head, it can only be read forwards.
type wrapper struct {
	head   []byte
	source io.Reader
	read   int64 // of the source
	err    error // of the source, unless that has only ended
}

func (w *wrapper) ReadAt(buffer []byte, offset int64) (n int, err error) {
	if offset < int64(len(w.head)) {
		return bytes.NewReader(w.head).ReadAt(buffer, offset)
	}
	offset -= int64(len(w.head))
	if _, err = io.CopyN(io.Discard, w.source, offset-w.read); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // within a frame to skip
	}
	for n < len(buffer) && err == nil {
		var more int
		more, err = w.source.Read(buffer[n:])
		n += more
	}
	if w.read = offset + int64(n); err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
