package input

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/testkit/proftest"
)

func openText(t *testing.T, content string) (*profile.Profile, error) {
	source, err := (&Opener{Options: Options{Stdin: strings.NewReader(content)}}).Open(t.Context(), "-")
	if err != nil {
		return nil, err
	}
	return source.Profile, nil
}

func encoded(p *profile.Profile) string {
	var data strings.Builder
	if err := p.EncodePlain(&data); err != nil {
		panic(err)
	}
	return data.String()
}

// pasted is base64 as it comes out of a terminal or a log.
func pasted(r *rand.Rand, content string) string {
	digits := proftest.Pick(r, base64.StdEncoding, base64.URLEncoding, base64.RawURLEncoding).EncodeToString([]byte(content))
	text := proftest.Pick(r, "", "$ curl -s localhost:6060/debug/pprof/heap | base64 -w 76\n", "$ base64 /var/tmp/profiles/heap\n\n", "Profile\n")
	prefix := proftest.Pick(r, "", "", "  ", "12:00:01 app ")
	for line := range slices.Chunk([]byte(digits), proftest.Pick(r, 64, 76, 81, len(digits))) {
		text += prefix + string(line) + "\n"
	}
	text += proftest.Pick(r, "", "\n", "$ exit\n")
	return proftest.Pick(r, text, strings.ReplaceAll(text, "\n", "\r\n"), "\ufeff"+text, utf16(text))
}

func TestPackingChangesNothing(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		plain := proftest.Pick(r, string(proftest.Encode(t, proftest.Random(seed, 0))), "main;serve 12\nmain;read 3\n", legacyCPU())
		packed := plain
		for range r.IntN(3) {
			packed = proftest.Pick(r, gzipped, gzipped, zstandard)(packed)
		}
		if r.IntN(3) > 0 {
			packed = pasted(r, packed)
		}
		if got, err := openText(t, packed); err != nil || len(got.Defects) > 0 || encoded(got) != encoded(must(openText(t, plain))) {
			t.Fatalf("seed %d: %v from %q", seed, err, packed)
		}
	}
}

func TestBase64MayBeOneLongLine(t *testing.T) {
	text := strings.Repeat(strings.Repeat("Name;", 2000)+"leaf 1\n", 1400)
	if p, err := openText(t, base64.StdEncoding.EncodeToString([]byte(text))); err != nil || p.Samples.Sum(0) != 1400 {
		t.Errorf("got %v", err)
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBombsAreRefusedBeforeTheyFillTheMemory(t *testing.T) {
	t.Setenv(limit.SizeVariable, "128MiB")
	bomb := func(pack func(string) string, unit string) string {
		return strings.Repeat(pack(strings.Repeat(unit, 1<<20/len(unit))), 200)
	}
	text := bomb(gzipped, "main;leaf 1\n")
	for name, content := range map[string]string{
		"text": text, "nested": gzipped(text), "base64": base64.StdEncoding.EncodeToString([]byte(text)), "zstd": bomb(zstandard, "\n"),
		"samples": gzipped(protobuf(1)) + bomb(gzipped, "\x12\x24\n\x20"+strings.Repeat("\x01", 32)+"\x10\x01"),
	} {
		for _, source := range []string{"-", writeFile(t, content)} {
			var err error
			opener := Opener{Options: Options{Stdin: strings.NewReader(content)}}
			used := allocatedBy(func() { _, err = opener.Open(t.Context(), source) })
			if _, isPast := errors.AsType[*limit.Error](err); !isPast || !strings.Contains(err.Error(), "inflates to more than 128 MiB") || used > 100<<20 {
				t.Errorf("%s from %s: %v after %d MiB", name, source, err, used>>20)
			}
		}
	}
}

func TestTinySamplesAreRefusedBeforeTheyFillTheMemory(t *testing.T) {
	t.Setenv(limit.SizeVariable, "512MiB")
	bomb := gzipped(protobuf(1)) + strings.Repeat(gzipped(strings.Repeat("\x12\x04\x08\x01\x10\x01", 1<<17)), 250)
	var err error
	used := allocatedBy(func() { _, err = openText(t, bomb) })
	if err == nil || !strings.Contains(err.Error(), "in memory it takes more than 512 MiB") || used > 150<<20 {
		t.Errorf("%v after %d MiB", err, used>>20)
	}
}

func TestReadingAheadChangesNothing(t *testing.T) {
	for _, size := range []int{0, 6 << 20, 6<<20 + 1, 6<<20 + 128<<10, 14<<20 + 17} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
		a := &ahead{source: io.MultiReader(iotest.HalfReader(bytes.NewReader(data)), iotest.ErrReader(io.ErrUnexpectedEOF))}
		got, err := io.ReadAll(a)
		if a.stop(); !bytes.Equal(got, data) || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("of %d bytes, %d came, and then %v", size, len(got), err)
		}
		a = &ahead{source: bytes.NewReader(data)}
		_, _ = io.CopyN(io.Discard, a, int64(size/2))
		a.stop()
	}
}

func TestDenseInputWithinTheLimitIsReadWhole(t *testing.T) {
	line := strings.Repeat("n", 1020) + ";a 1\n"
	if p, err := openText(t, strings.Repeat(gzipped(strings.Repeat(line, 1000)), 20)); err != nil || p.Samples.Sum(0) != 20_000 {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	const heap = "heap profile: 2: 2 [2: 2] @ heap/2\n"
	record := fmt.Sprintf("1: %d [1: %[1]d] @ 0x2\n#\t0x1\tmain.f+0x1\t/a.go:1\n", int64(5e18))
	for _, c := range []struct{ size, content, want string }{
		{"64KiB", strings.Repeat("a;b 1\n", 20000), "it is more than 64 KiB"},
		{"1MiB", strings.Repeat("a 1\n", 100_000), "in memory it takes more than 1 MiB"},
		{"1MiB", legacyCPU() + strings.Repeat("\n", 200_000), "this legacy format may take more than 1 MiB"},
		{"", strings.Repeat("a;", limit.Depth) + "a 1", "line 1: a stack has more than 1048576 frames"},
		{"", "goroutine 1 [running]:\n" + strings.Repeat("a.f()\n\ta.go:1 +0x1\n", limit.Depth+1), "a stack has more than"},
		{"", heap + "1: 1 [1: 1] @" + strings.Repeat(" 0x2", limit.Depth+1) + "\n" + record, "line 2: a stack has more than"},
		{"", heap + record + record, "line 4: the values of alloc_space/bytes add up to more than"},
		{"lots", protobuf(1), "not a size"},
	} {
		t.Setenv(limit.SizeVariable, c.size)
		if _, err := openText(t, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// FuzzOpen checks that whatever is read is a sound profile, and the same once it is compressed.
func FuzzOpen(f *testing.F) {
	r, whole := rand.New(rand.NewPCG(1, 1)), protobuf(3)
	for _, content := range []string{
		whole, whole[:len(whole)-4], stored(whole), zstandard(whole), pasted(r, whole), legacyCPU(), utf16("a;b 1\r\n"),
		"goroutine profile: total 3\n3 @ 0x401000\n", "<html>", asText(whole), string(proftest.Encode(f, proftest.Random(7, 0)))[:900],
	} {
		f.Add([]byte(content))
	}
	f.Setenv(limit.SizeVariable, "16MiB")
	var opener Opener
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := opener.decode(&recorder{source: bytes.NewReader(data)})
		if err != nil {
			return
		}
		again, err := opener.decode(inMemory{bytes.NewReader([]byte(stored(encoded(p))))})
		if err != nil || again.Samples.Len() != p.Samples.Len() {
			t.Fatalf("what we write of it gives %v", err)
		}
		for sampleType := range p.SampleTypes {
			if size := p.Samples.Magnitude(sampleType); !profile.Fits(size) || size != again.Samples.Magnitude(sampleType) {
				t.Fatalf("its values add up to %v, and then to %v", size, again.Samples.Magnitude(sampleType))
			}
			if share := p.Truncation(sampleType).Share; !(0 <= share && share <= 1.000001) {
				t.Fatalf("%v of it is truncated", share)
			}
		}
	})
}
