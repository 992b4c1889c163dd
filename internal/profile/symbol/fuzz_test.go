package symbol

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"go/build"
	"os"
	"path/filepath"
	"testing"

	"example.com/hotpath/internal/profile"
)

// FuzzBinary asks everything of a file, starting from the small executables
// that Go's own readers are tested with.
func FuzzBinary(f *testing.F) {
	f.Add([]byte("\x7fELF"))
	for _, name := range []string{"elf/testdata/gcc-amd64-linux-exec", "macho/testdata/gcc-amd64-darwin-exec.base64", "pe/testdata/gcc-386-mingw-no-symbols-exec"} {
		if data, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", "debug", name)); err == nil { // not every toolchain has them
			if decoded, err := base64.StdEncoding.DecodeString(string(data)); err == nil {
				data = decoded
			}
			f.Add(data)
		}
	}
	path := filepath.Join(f.TempDir(), "binary")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		b, err := Open(path)
		if err != nil {
			return
		}
		defer b.Close()
		b.Bias(&profile.Mapping{Start: 0x400000, Limit: 0x500000})
		b.goTable()
		for _, s := range b.symbols()[:min(len(b.symbols()), 50)] {
			b.CallsAt(s.Address)
			function, found := b.FunctionAt(s.Address)
			if found && !function.Contains(s.Address) {
				t.Fatalf("%+v does not hold %#x", function, s.Address)
			}
			function.Size = min(function.Size, 64)
			instructions, _ := b.Disassemble(function, GoSyntax)
			for _, in := range instructions {
				if !function.Contains(in.Address) {
					t.Fatalf("%+v is not in %+v", in, function)
				}
			}
		}
	})
}

// FuzzGoTable gives anything as Go's table of lines, which no small executable has.
func FuzzGoTable(f *testing.F) {
	for _, magic := range []uint64{0xfffffff1, 0xfffffffa, 0xfffffffb} {
		header, _ := binary.Append(nil, binary.LittleEndian, []uint64{magic | 1<<48 | 8<<56, 1, 1, 0, 72, 80, 88, 96, 104})
		f.Add(append(header, make([]byte, 100)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		b := &Binary{symbols: func() symbolTable { return nil }, debug: func() *debugInfo { return nil }}
		b.sections = []section{{name: ".gopclntab", size: uint64(len(data)), content: bytes.NewReader(data)}}
		b.goTable = lazily(b, b.readGoTable)
		for _, address := range []uint64{0, 1, 100, 1 << 20} {
			b.FrameAt(address)
			if function, found := b.FunctionAt(address); found && !function.Contains(address) {
				t.Fatalf("%+v does not hold %#x", function, address)
			}
		}
	})
}

// FuzzDemangle checks that a short name cannot stand for an endless one.
func FuzzDemangle(f *testing.F) {
	f.Add("_ZNSt6vectorIiSaIiEE9push_backERKi.cold", "local:demangle=full")
	f.Add("ns::operator<<(a<b>, (c))", "demangle=templates")
	f.Add("_RNvCs1234_7mycrate3foo", "")
	f.Fuzz(func(t *testing.T, name, flag string) {
		mode, _ := ParseMode(flag)
		if shown := mode.names.show(name); len(shown) > len(name)+1<<19 {
			t.Fatalf("it stands for %d bytes", len(shown))
		}
	})
}
