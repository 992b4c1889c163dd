package profile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

//go:noinline
func recurse(depth int, leaf func()) {
	if depth > 0 {
		recurse(depth-1, leaf)
	} else {
		leaf()
	}
}

// ownProfile returns a profile of this process, uncompressed, after it has worked at those depths.
func ownProfile(t *testing.T, kind string, depths ...int) []byte {
	var packed bytes.Buffer
	var kept [][]byte
	work := func() { kept = append(kept, make([]byte, 16<<20)) }
	switch kind {
	case "cpu":
		if err := pprof.StartCPUProfile(&packed); err != nil {
			t.Skip(err)
		}
		work = func() {
			for i := range int(2e8) {
				runtime.KeepAlive(i)
			}
		}
	case "block":
		runtime.SetBlockProfileRate(1)
		defer runtime.SetBlockProfileRate(0)
		work = func() { <-time.After(time.Millisecond) }
	}
	for _, depth := range depths {
		recurse(depth, work)
	}
	if kind == "cpu" {
		pprof.StopCPUProfile()
	} else if runtime.GC(); pprof.Lookup(kind).WriteTo(&packed, 0) != nil {
		t.Fatal("cannot write the profile")
	}
	runtime.KeepAlive(kept)
	r, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := io.ReadAll(r)
	return data
}

// checkCuts cuts data at many places, and returns how often something was saved.
func checkCuts(t *testing.T, data []byte, typesAreKnown bool) (saved int) {
	t.Helper()
	whole, decoder := decode(t, data), profile.Decoder{Salvage: true}
	for end := 1; end <= len(data); end += 1 + len(data)/300 {
		p, err := decoder.Decode(io.MultiReader(bytes.NewReader(data[:end]), iotest.ErrReader(io.ErrUnexpectedEOF)))
		if err != nil {
			if end > 20 && !errors.Is(err, profile.ErrCutShort) {
				t.Fatalf("cut at %d of %d: %v", end, len(data), err)
			}
			continue
		}
		saved++
		said := strings.Join(p.Defects, "\n")
		if !strings.Contains(said, "cut short") || p.Samples.Len() < whole.Samples.Len() && !strings.Contains(said, "may be lost") {
			t.Fatalf("cut at %d: of %d samples it has %d, and says %q", end, whole.Samples.Len(), p.Samples.Len(), said)
		}
		for i, got := range p.SampleTypes {
			if got.Name != whole.SampleTypes[i].Name && (typesAreKnown || !strings.HasPrefix(got.Name, "unknown")) {
				t.Fatalf("cut at %d: the sample types are %v", end, p.SampleTypes)
			}
		}
		for i := range p.Samples.Len() {
			if !slices.Equal(p.Samples.Values(i, nil), whole.Samples.Values(i, nil)) {
				t.Fatalf("cut at %d: sample %d has other values", end, i)
			}
			for _, name := range namesOn(p, i) {
				if name != "?" && !slices.Contains(namesOn(whole, i), name) {
					t.Fatalf("cut at %d: %s is not in sample %d", end, name, i)
				}
			}
		}
		if _, err := profile.Merge(p, p); err != nil {
			t.Fatal(err)
		}
	}
	return saved
}

func TestWhatIsSavedOfACutProfileIsTrue(t *testing.T) {
	for _, kind := range []string{"cpu", "heap", "block"} {
		if saved := checkCuts(t, ownProfile(t, kind, 1, 2, 3), true); saved < 100 {
			t.Errorf("%s: only %d cuts could be read", kind, saved)
		}
	}
	for seed := range uint64(5) {
		if checkCuts(t, proftest.Encode(t, proftest.Random(seed, 0)), false) == 0 {
			t.Errorf("seed %d: no cut could be read", seed)
		}
	}
}

func TestTruncationOfRealProfiles(t *testing.T) {
	for kind, depth := range map[string]int{"cpu": 64, "heap": 128, "block": 128} {
		p := decode(t, ownProfile(t, kind, 300, 20))
		cut := p.Truncation(len(p.SampleTypes) - 1)
		for i := range p.Samples.Len() {
			names := namesOn(p, i)
			_, isCut := slices.BinarySearch(cut.Samples, i)
			if lostRoot := len(names) > 0 && strings.HasSuffix(names[len(names)-1], ".recurse"); isCut != lostRoot {
				t.Errorf("%s: a stack of %d frames is cut: %v", kind, len(names), isCut)
			}
		}
		if cut.Depth != depth || cut.Share == 0 {
			t.Errorf("%s: got %+v", kind, cut)
		}
	}
}
