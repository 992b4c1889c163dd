package symbol

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
)

func TestGoBinaries(t *testing.T) {
	targets := []string{"linux/amd64", "darwin/arm64", "windows/amd64", "linux/arm64", "darwin/amd64", "windows/arm64"}
	if testing.Short() {
		targets = targets[:3] // each format and each architecture
	}
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			path := buildGo(t, "tiny", target)
			if !IsBinary(path) {
				t.Error("not taken for a binary")
			}
			b := open(t, path)
			fib := function(t, b, "main.Fib")
			addresses := slices.Concat(every(1, fib, 0), every(16, function(t, b, "runtime.main"), 0), every(8, function(t, b, "runtime.memmove"), 0))
			want := frames(agreeWithPprof(t, bare(profile.Mapping{File: path}, addresses...), ""))
			if want[0].Function != "main.Fib" || want[0].Line != 7 {
				t.Errorf("the entry of Fib is %+v", want[0])
			}

			// Stripping may move the code, but not within a function.
			stripped := open(t, buildGo(t, "tiny", target, "-ldflags=-s -w"))
			entry := stripped.goTable().table.LookupFunc("main.Fib").Entry
			for offset := range fib.Size {
				if got := stripped.FrameAt(entry + offset); got != want[offset] {
					t.Fatalf("stripped, at Fib+%d: got %+v, want %+v", offset, got, want[offset])
				}
			}
			if code := disassembly(t, stripped, entry); !strings.Contains(code, "CALL main.Fib(SB)") {
				t.Errorf("stripped, Fib does not call itself:\n%s", code)
			}

			agreeWithObjdump(t, b, "main.Fib")
			agreeWithObjdump(t, b, "runtime.main")
			if !slices.ContainsFunc(every(1, fib, 0), func(address uint64) bool {
				calls := b.CallsAt(address)
				return len(calls) == 2 && calls[0].Function == "main.count" && calls[0].Line == 5 &&
					calls[1] == Frame{"main.Fib", want[0].File, 8}
			}) {
				t.Error("no instruction of Fib is known to be from count")
			}
		})
	}
}

func disassembly(t *testing.T, b *Binary, address uint64) string {
	t.Helper()
	s, _ := b.FunctionAt(address)
	instructions, err := b.Disassemble(s, GoSyntax)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, in := range instructions {
		text.WriteString(in.Text + "\n")
	}
	return text.String()
}

func agreeWithObjdump(t *testing.T, b *Binary, name string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "tool", "objdump", "-s", "^"+name+"$", b.path).Output()
	if err != nil {
		t.Fatal(err)
	}
	instructions, err := b.Disassemble(function(t, b, name), GoSyntax)
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(out)), "\n")[1:]
	if len(rows) != len(instructions) {
		t.Fatalf("%s has %d instructions, and for objdump %d", name, len(instructions), len(rows))
	}
	// Data can have several names, and versions of the decoder differ on the sign of an offset.
	loose, unsigned := regexp.MustCompile(`\S+\(SB\),|FS:\S+`), regexp.MustCompile(`0xf{4}[0-9a-f]{4}\(`)
	blur := func(text string) string {
		return unsigned.ReplaceAllStringFunc(loose.ReplaceAllString(strings.TrimSpace(text), "operand"), func(offset string) string {
			bits, _ := strconv.ParseUint(strings.TrimSuffix(offset, "("), 0, 32)
			return "-0x" + strconv.FormatUint(1<<32-bits, 16) + "("
		})
	}
	for i, row := range rows {
		in, columns := instructions[i], strings.Fields(row) // place, address, bytes, text
		if columns[1] != "0x"+strconv.FormatUint(in.Address, 16) || blur(strings.Join(columns[3:], " ")) != blur(in.Text) ||
			in.Line > 0 && columns[0] != filepath.Base(in.File)+":"+strconv.Itoa(in.Line) {
			t.Fatalf("got %+v, objdump has %q", in, columns)
		}
	}
}

func TestIntelSyntax(t *testing.T) {
	b := open(t, buildGo(t, "tiny", "linux/amd64"))
	instructions, err := b.Disassemble(function(t, b, "main.Fib"), IntelSyntax)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"push rbp", "call main.Fib"} {
		if !slices.ContainsFunc(instructions, func(in Instruction) bool { return in.Text == want }) {
			t.Errorf("no %q in %v", want, instructions)
		}
	}
}

func TestExternalLinkingAndStripping(t *testing.T) {
	needNative(t, "gcc")
	needNative(t, "strip")
	for _, mode := range []string{"exe", "pie"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			path := buildGo(t, "cgo", "linux/"+runtime.GOARCH, "-buildmode="+mode, "-ldflags=-linkmode=external")
			b := open(t, path)
			m, bias := loaded(t, path)
			goCode := every(1, function(t, b, "main.Fib"), bias)
			want := frames(agreeWithPprof(t, bare(m, append(every(1, function(t, b, "triple"), bias), goCode...)...), ""))
			if want[0].Function != "triple" {
				t.Errorf("the C function is %+v", want[0])
			}

			m.File += ".stripped"
			if out, err := exec.CommandContext(t.Context(), "strip", "-o", m.File, path).CombinedOutput(); err != nil {
				t.Fatalf("strip: %v\n%s", err, out)
			}
			got, _ := symbolize(t, bare(m, goCode...), "")
			if want = want[len(want)-len(goCode):]; !slices.Equal(frames(got), want) || want[0].Function != "main.Fib" {
				t.Errorf("stripped: got %+v, want %+v", frames(got)[0], want[0])
			}
		})
	}
}

func TestC(t *testing.T) {
	for _, flags := range [][]string{{"-g", "-O1", "-no-pie"}, {"-gdwarf-4", "-O0", "-pie", "-fPIE"}, {"-g", "-O2", "-shared", "-fPIC"}} {
		path := buildNative(t, "gcc", "native.c", flags...)
		m, bias := loaded(t, path)
		got := frames(agreeWithPprof(t, bare(m, every(1, function(t, open(t, path), "fib"), bias)...), ""))
		if got[0].Function != "fib" || filepath.Base(got[0].File) != "native.c" {
			t.Errorf("%v: got %+v", flags, got[0])
		}
	}
}

func TestNativeNames(t *testing.T) {
	const twice = "shapes::Box::twice"
	for _, c := range []struct {
		compiler, file, flag, function, mode, want string
		line                                       int
	}{
		{"gcc", "native.c", "-O1", "fib", "", "fib", 0},
		{"g++", "native.cc", "-O0", twice, "", twice, 0},
		{"g++", "native.cc", "-g", twice, "", twice, 6},
		{"g++", "native.cc", "-g", twice, "demangle=templates", "shapes::Box<int>::twice", 6},
		{"g++", "native.cc", "-O0", twice, "demangle=full", "shapes::Box<int>::twice(int) const", 0},
		{"g++", "native.cc", "-O0", twice, "demangle=none", "_ZNK6shapes3BoxIiE5twiceEi", 0},
		{"rustc", "native.rs", "-Cstrip=debuginfo", "native::shapes::area", "", "native::shapes::area", 0},
	} {
		t.Run(c.compiler+c.flag+c.mode, func(t *testing.T) {
			path := buildNative(t, c.compiler, c.file, c.flag)
			m, bias := loaded(t, path)
			p, warnings := symbolize(t, bare(m, function(t, open(t, path), c.function).Address+bias+1), c.mode)
			if got := frames(p)[0]; got.Function != c.want || got.Line != c.line || len(warnings) > 0 {
				t.Errorf("got %+v and %q", got, warnings)
			}
		})
	}
}

// A profiler may report one mapping for all the segments of a file, or one for
// a later part of its code.
func TestBiasFollowsTheFileOffset(t *testing.T) {
	path := buildNative(t, "gcc", "native.c", "-pie", "-fPIE")
	m, bias := loaded(t, path)
	whole, part := m, m
	whole.Start, whole.Offset = m.Start-m.Offset, 0
	part.Start, part.Offset = m.Start+16, m.Offset+16
	for _, mapping := range []profile.Mapping{m, whole, part} {
		if got := open(t, path).Bias(&mapping); got != bias {
			t.Errorf("%+v: the bias is %#x, want %#x", mapping, got, bias)
		}
	}
}

func TestDamagedBinaries(t *testing.T) {
	for _, target := range []string{"linux/amd64", "darwin/arm64", "windows/amd64"} {
		path := buildGo(t, "tiny", target)
		b := open(t, path)
		addresses := every(16, function(t, b, "main.Fib"), 0)
		whole, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		header, _ := b.findGoHeader()
		table := bytes.Index(whole, header.data[:goHeaderSize])
		random := rand.New(rand.NewPCG(1, 2))
		damaged := filepath.Join(t.TempDir(), "damaged")
		for round := range 24 {
			data := slices.Clone(whole)
			region := [][]byte{data[:1500], data[table : table+goHeaderSize], data[table:], data[len(data)-4000:]}[round%4]
			for range 1 + len(region)/50 {
				region[random.IntN(len(region))] = byte(random.Uint32())
			}
			if round%5 == 4 {
				data = data[:random.IntN(len(data))]
			}
			if err := os.WriteFile(damaged, data, 0o600); err != nil {
				t.Fatal(err)
			}
			p, warnings := symbolize(t, bare(profile.Mapping{File: damaged}, addresses...), "")
			if !p.Mappings[0].HasFunctions && len(warnings) == 0 {
				t.Errorf("%s, round %d: no names and no warning", target, round)
			}
		}
	}
}
