package input

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

const memoryMap = "\n--- Memory map: ---\n00400000-00500000 r-xp 00000000 08:01 42 /no/such/app\n"

// legacyCPU has 5 samples on two stacks.
func legacyCPU() string {
	words := []uint64{0, 3, 0, 10000, 0, 2, 2, 0x401000, 0x402000, 3, 1, 0x403000, 0, 1, 0}
	return string(must(binary.Append(nil, binary.LittleEndian, words))) + memoryMap
}

func TestLegacyFormatsMatchPprof(t *testing.T) {
	peer := proftest.FindPprof(t)
	for name, content := range map[string]string{
		"cpu":        legacyCPU(),
		"heap":       "heap profile: 3: 96 [3: 96] @ heap_v2/512\n1: 32 [1: 32] @ 0x401000 0x402000\n2: 64 [2: 64] @ 0x401000 0x402000\n" + memoryMap,
		"gzip":       gzipped("goroutine profile: total 3\n3 @ 0x401000 0x402000\n"),
		"contention": "--- contentionz 1 ---\ncycles/second = 1000000\nsampling period = 10\n500 2 @ 0x401000\n" + memoryMap,
		"threads":    "--- threadz 1 ---\n\n--- Thread 7f (name: main/1) stack: ---\n  0x401000 0x402000\n--- Memory map: ---\n",
	} {
		t.Run(name, func(t *testing.T) { compareWithPprof(t, peer, writeFile(t, content)) })
	}
}

func TestLegacyHeapKeepsASizeOfZero(t *testing.T) {
	p := must(new(Opener).Open(t.Context(), writeFile(t, "heap profile: 0: 0 [0: 0] @ heap_v2/512\n0: 0 [0: 0] @ 0x403000\n"))).Profile
	if got := p.LabelSets[p.Samples.Labels(0)]; len(got) != 1 || got[0] != (profile.Label{Key: "bytes", Numeric: true}) {
		t.Errorf("got the labels %v", got)
	}
}

func TestSharedLegacyFormatsMatchPprof(t *testing.T) {
	peer := proftest.FindPprof(t)
	for _, path := range proftest.Shared(t, "profiles/*-legacy-*") {
		t.Run(filepath.Base(path), func(t *testing.T) { compareWithPprof(t, peer, path) })
	}
}

// compareWithPprof has pprof print the original and what we made of it.
func compareWithPprof(t *testing.T, peer proftest.Pprof, original string) {
	var encoded strings.Builder
	if err := must(new(Opener).Open(t.Context(), original)).Profile.Encode(&encoded); err != nil {
		t.Fatal(err)
	}
	raw := func(path string) string {
		text, ok := peer.Run(t, "", "-raw", "-symbolize=none", path)
		if !ok {
			t.Fatalf("pprof cannot read %s", path)
		}
		return text
	}
	if got, want := raw(writeFile(t, encoded.String())), raw(original); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSharedText(t *testing.T) {
	for _, path := range append(proftest.Shared(t, "goroutines/*.txt"), proftest.Shared(t, "folded/*")...) {
		p := must(new(Opener).Open(t.Context(), path)).Profile
		if len(p.Functions) == 0 || p.Samples.Sum(0) == 0 || len(p.Defects) > 0 {
			t.Errorf("%s: got %d functions, a total of %d and the defects %q", path, len(p.Functions), p.Samples.Sum(0), p.Defects)
		}
		if headers := strings.Count("\n"+string(must(os.ReadFile(path))), "\ngoroutine "); headers > 1 && p.Samples.Sum(0) != int64(headers) {
			t.Errorf("%s: got %d goroutines, want %d", path, p.Samples.Sum(0), headers)
		}
	}
}
