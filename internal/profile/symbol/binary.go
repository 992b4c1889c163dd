// Package symbol reads executables (ELF, Mach-O and PE) to give names to the
// addresses in a profile and to disassemble the code there. It runs no other
// program.
//
// A profile may name any file as its binary, and a binary may be damaged. Either
// gives an error and nothing worse.
package symbol

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"example.com/hotpath/internal/profile"
)

// A Binary is an open executable or shared library. Its tables are read when
// they are first needed. It is not safe for concurrent use.
//
// Its methods take addresses as the file has them: see Bias.
type Binary struct {
	path string
	file *os.File
	object

	symbols func() symbolTable
	goTable func() *goTable   // nil if there is none
	debug   func() *debugInfo // likewise
	damage  error
}

// An object is what the three file formats have in common.
type object struct {
	arch     string // as GOARCH
	buildID  string
	sections []section
	format
}

type format interface {
	readSymbols() []Symbol
	readDWARF() (*dwarf.Data, error)
	bias(m *profile.Mapping) uint64
	// relocate writes into data, a section's content, the pointers that the file
	// leaves for the loader to fill in.
	relocate(s *section, data []byte)
}

// A section is a part of the file that is loaded into memory.
type section struct {
	name           string
	address, size  uint64
	code, writable bool
	content        io.ReaderAt
}

func (s *section) contains(address uint64) bool { return address-s.address < s.size }

// read returns at most size bytes from address on. It trusts no size with memory.
func (s *section) read(address, size uint64) []byte {
	offset := address - s.address
	data, _ := io.ReadAll(io.NewSectionReader(s.content, int64(offset), int64(min(size, s.size-offset))))
	return data
}

func (o *object) sectionAt(address uint64) *section {
	for i := range o.sections {
		if o.sections[i].contains(address) {
			return &o.sections[i]
		}
	}
	return nil
}

var errNotBinary = errors.New("not an ELF, Mach-O or PE file")

// IsBinary reports whether path is an executable, and so not a profile.
func IsBinary(path string) bool {
	b, err := Open(path)
	if err != nil {
		return false
	}
	b.Close()
	return true
}

// Open opens the binary at path.
func Open(path string) (*Binary, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	b := &Binary{path: path, file: file}
	b.guard(func() { b.object, err = readObject(file) })
	if err = cmp.Or(b.damage, err); err != nil {
		file.Close()
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	b.symbols = lazily(b, b.readSymbolTable)
	b.goTable = lazily(b, b.readGoTable)
	b.debug = lazily(b, b.readDebugInfo)
	return b, nil
}

// OpenMapping opens the binary of a mapping, unless it is from another build.
func OpenMapping(m *profile.Mapping) (*Binary, error) {
	b, err := Open(m.File)
	if err != nil {
		return nil, err
	}
	if m.BuildID != "" && b.buildID != "" && !b.IsBuildOf(m) {
		b.Close()
		return nil, b.mismatch(m)
	}
	return b, nil
}

func (b *Binary) mismatch(m *profile.Mapping) error {
	return fmt.Errorf("%s is not the build that was profiled: its build id is %s, not %s",
		b.path, cmp.Or(b.buildID, "missing"), m.BuildID)
}

// IsBuildOf reports whether a build id proves that b is the binary of m. Only
// ELF files have one that profiles record.
func (b *Binary) IsBuildOf(m *profile.Mapping) bool {
	// perf pads a short id with zeros.
	return b.buildID != "" && m.BuildID != "" &&
		strings.EqualFold(strings.TrimRight(b.buildID, "0"), strings.TrimRight(m.BuildID, "0"))
}

// Close releases the file.
func (b *Binary) Close() { b.file.Close() }

// Bias returns by how much the addresses in a mapping exceed those in the file.
func (b *Binary) Bias(m *profile.Mapping) uint64 {
	if m.Start == 0 {
		return 0
	}
	return b.bias(m)
}

func openRegular(path string) (*os.File, error) {
	// On Windows, a look at \\host\share signs in to that host.
	if volume := filepath.VolumeName(path); len(volume) > len("C:") {
		if dir, _ := os.Getwd(); filepath.VolumeName(dir) != volume {
			return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("it is on another machine; copy it here")}
		}
	}
	// Opening a pipe may block or take its data, and opening a device may do anything.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func readObject(file *os.File) (object, error) {
	var magic [4]byte
	if info, err := file.Stat(); err != nil || info.Size() < int64(len(magic)) {
		return object{}, cmp.Or(err, errNotBinary) // files in /proc have no size, and reading one can block
	}
	if _, err := file.ReadAt(magic[:], 0); err != nil {
		return object{}, err
	}
	switch string(magic[:]) {
	case "\x7fELF":
		return readELF(file)
	case "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf":
		return readMachO(file)
	}
	if string(magic[:2]) == "MZ" {
		return readPE(file)
	}
	return object{}, errNotBinary
}

// guard runs read, and notes a panic as damage. The standard library's readers
// of object files are not hardened against bad input.
func (b *Binary) guard(read func()) {
	defer func() {
		if cause := recover(); cause != nil && b.damage == nil {
			b.damage = fmt.Errorf("the file is damaged: %v", cause)
		}
	}()
	read()
}

func lazily[T any](b *Binary, read func() T) func() T {
	return sync.OnceValue(func() (table T) {
		b.guard(func() { table = read() })
		return table
	})
}
