package symbol

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

// buildGo compiles a program in testdata for a target such as linux/amd64.
func buildGo(t *testing.T, program, target string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), program)
	goos, goarch, _ := strings.Cut(target, "/")
	command := exec.CommandContext(t.Context(), "go", slices.Concat([]string{"build", "-buildvcs=false", "-o", out}, flags)...)
	command.Dir = filepath.Join("testdata", program)
	command.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch)
	if text, err := command.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, text)
	}
	return out
}

// buildNative compiles a file in testdata to ELF.
func buildNative(t *testing.T, compiler, file string, flags ...string) string {
	t.Helper()
	needNative(t, compiler)
	out := filepath.Join(t.TempDir(), "native")
	command := exec.CommandContext(t.Context(), compiler, append(flags, "-o", out, filepath.Join("testdata", file))...)
	if text, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", compiler, err, text)
	}
	return out
}

func needNative(t *testing.T, compiler string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the test needs a compiler that writes ELF")
	}
	if exec.CommandContext(t.Context(), compiler, "--version").Run() != nil {
		t.Skipf("%s is not installed", compiler)
	}
}

func open(t *testing.T, path string) *Binary {
	t.Helper()
	b, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func function(t *testing.T, b *Binary, name string) Symbol {
	t.Helper()
	for _, s := range b.symbols() {
		if s.code && Demangle(s.Name) == name {
			return s
		}
	}
	t.Fatalf("%s has no function %s", b.path, name)
	return Symbol{}
}

// loaded returns the mapping of an ELF file's code as Linux reports it, and the bias.
func loaded(t *testing.T, path string) (profile.Mapping, uint64) {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var bias uint64
	if file.Type == elf.ET_DYN {
		bias = 0x55aa_0000_0000
	}
	const page = 4096
	p := file.Progs[slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 })]
	return profile.Mapping{
		File: path, Start: bias + p.Vaddr&^(page-1), Limit: bias + (p.Vaddr+p.Memsz+page-1)&^(page-1), Offset: p.Off &^ (page - 1),
	}, bias
}

// bare returns a profile with a sample at each address, and no names.
func bare(m profile.Mapping, addresses ...uint64) *profile.Profile {
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}}})
	mapping := b.Mapping(m)
	for _, address := range addresses {
		b.Sample([]profile.LocationID{b.Location(profile.Location{Address: address, Mapping: mapping})}, []int64{1}, profile.NoLabels)
	}
	return b.Profile()
}

func every(step uint64, s Symbol, bias uint64) []uint64 {
	var addresses []uint64
	for offset := uint64(0); offset < s.Size; offset += step {
		addresses = append(addresses, s.Address+offset+bias)
	}
	return addresses
}

func symbolize(t *testing.T, p *profile.Profile, flag string, origins ...Origin) (*profile.Profile, []string) {
	t.Helper()
	mode, err := ParseMode(flag)
	if err != nil {
		t.Fatal(err)
	}
	var warnings []string
	before := encode(t, p)
	result, err := Symbolize(t.Context(), p, mode, origins, func(w string) { warnings = append(warnings, w) })
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(before, encode(t, p)) {
		t.Error("Symbolize changed its argument")
	}
	return result, warnings
}

func encode(t *testing.T, p *profile.Profile) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := p.EncodePlain(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// frames returns the innermost frame of each location.
func frames(p *profile.Profile) []Frame {
	all := make([]Frame, len(p.Locations))
	for i, loc := range p.Locations {
		if len(loc.Lines) > 0 {
			f := p.Functions[loc.Lines[0].Function]
			all[i] = Frame{f.Name, f.File, int(loc.Lines[0].Line)}
		}
	}
	return all
}

// agreeWithPprof checks that p is symbolised to the very profile that pprof makes of it.
func agreeWithPprof(t *testing.T, p *profile.Profile, flag string) *profile.Profile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile")
	if err := os.WriteFile(path, encode(t, p), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, ok := proftest.FindPprof(t).Run(t, "", "-symbolize="+flag, "-proto", "-output", path+".out", path); !ok {
		t.Fatal("pprof failed")
	}
	data, err := os.ReadFile(path + ".out")
	if err != nil {
		t.Fatal(err)
	}
	want, err := profile.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	got, warnings := symbolize(t, p, flag)
	if len(warnings) > 0 {
		t.Errorf("warnings: %q", warnings)
	}
	if !slices.Equal(got.Mappings, want.Mappings) {
		t.Errorf("mappings: got %+v, pprof has %+v", got.Mappings, want.Mappings)
	}
	wanted := frames(want)
	for i, frame := range frames(got) {
		if frame != wanted[i] {
			t.Fatalf("at %#x: got %+v, pprof has %+v", got.Locations[i].Address, frame, wanted[i])
		}
	}
	if !slices.Equal(got.Functions, want.Functions) {
		t.Error("the tables of functions differ")
	}
	return got
}
