package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/trace"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"example.com/hotpath/internal/profile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallProfile has that many samples of 7 each.
func smallProfile(binary string, samples int) *profile.Profile {
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}}})
	mapping := b.Mapping(profile.Mapping{File: binary})
	for i := range samples {
		location := b.Location(profile.Location{Address: uint64(i + 1), Mapping: mapping})
		b.Sample([]profile.LocationID{location}, []int64{7}, profile.NoLabels)
	}
	return b.Profile()
}

func protobuf(samples int) string {
	var encoded strings.Builder
	if err := smallProfile("app", samples).EncodePlain(&encoded); err != nil {
		panic(err)
	}
	return encoded.String()
}

func gzipped(content string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	must(io.WriteString(w, content))
	w.Close()
	return packed.String()
}

// stored is gzip that leaves the content as it is, from byte 15 on.
func stored(content string) string {
	var packed strings.Builder
	w := must(gzip.NewWriterLevel(&packed, gzip.NoCompression))
	must(io.WriteString(w, content))
	w.Close()
	return packed.String()
}

func zstandard(content string) string {
	w := must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)))
	return string(w.EncodeAll([]byte(content), nil))
}

// asText does to bytes what PowerShell does with a code page.
func asText(content string) string {
	return strings.ReplaceAll(must(charmap.CodePage437.NewDecoder().String(content)), "\n", "\r\n")
}

func utf16(text string) string {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "a profilé")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// outcome gives the total of a source, or its error.
func outcome(source *Source, err error) string {
	if err != nil {
		return err.Error()
	}
	p := source.Profile
	return strings.Join(append([]string{fmt.Sprintf("%d %s", p.Samples.Sum(0), p.SampleTypes[0].Name)}, p.Defects...), ": ")
}

func TestFormatsAreToldByContent(t *testing.T) {
	var executionTrace bytes.Buffer
	if err := trace.Start(&executionTrace); err != nil {
		t.Fatal(err)
	}
	trace.Stop()
	const dump = "goroutine 1 [running]:\nmain.main()\n\t/a.go:1 +0x1\n"
	big, packedText := protobuf(40000), gzipped(strings.Repeat(dump+"a;b 1\n", 3000))

	var opener Opener // shared, as a failure must leave nothing behind in it
	for _, c := range []struct{ name, content, want string }{
		{"protobuf", protobuf(2), "14 samples"},
		{"big protobuf", big, "280000 samples"},
		{"gzip", gzipped(protobuf(2)), "14 samples"},
		{"gzip twice", gzipped(gzipped(protobuf(2))), "14 samples"},
		{"zstd", zstandard(protobuf(2)), "14 samples"},
		{"zstd of gzip", zstandard(gzipped(dump)), "1 goroutine"},
		{"gzip and a prompt", gzipped(protobuf(2)) + "\n$ ", `14 samples: something else follows`},
		{"base64 of text", "$ base64 dump.txt\n" + base64.StdEncoding.EncodeToString([]byte(dump)), "1 goroutine"},
		{"protobuf that is mostly names", "\n\x02\b\x012\x002\xe8\x07" + strings.Repeat("n", 1000) + "\x12\x02\x10\x09", "9 nnn"},
		{"dump", dump, "1 goroutine"},
		{"gzipped dump", gzipped(dump), "1 goroutine"},
		{"UTF-16", "\xff\xfea\x00;\x00b\x00 \x003\x00", "3 samples"},
		{"text that begins like a huge field", strings.Repeat("z日本語;b 1\n", 40000), "40000 samples"},
		{"legacy", legacyCPU(), "5 samples"},

		{"cut protobuf", protobuf(50)[:301], "cut short"},
		{"cut big protobuf", big[:len(big)-3], `280000 samples: the profile is cut short, in the part that follows its 40000 samples`},
		{"cut gzip", gzipped(big)[:9000], "cut short"},
		{"cut gzipped text", packedText[:len(packedText)-20], "cut short"},
		{"cut in a count", stored("a;b 10\na;c 25\n")[:27], `10 samples: the profile is cut short`},
		{"damaged gzip", strings.Replace(stored("a;b 10\n"), "10", "11", 1), "damaged: gzip: invalid checksum"},
		{"endless layers", gzipped(gzipped(gzipped(gzipped(gzipped(dump))))), "over and over"},
		{"damaged legacy", "heap profile: 1: 8 [1: 8] @ heap/2\nnonsense\n", "legacy format, and damaged"},
		{"empty", "", "it is empty"},
		{"empty gzip", gzipped(""), "it is empty"},
		{"blank", "\n \n", "only blank lines"},
		{"HTML", "\n<!DOCTYPE html><p>Log in", "an HTML page"},
		{"JSON", `{"error": "no"}`, "this is JSON"},
		{"executable", string(must(os.ReadFile(must(os.Executable())))[:4096]), "an executable"},
		{"trace", executionTrace.String(), "an execution trace"},
		{"jemalloc", "heap_v2/524288\n  t*: 1: 2 [0: 0]\n", "jemalloc"},
		{"PowerShell", "\xff\xfe\x1f\x009\x20\x08\x00", "saved as text"},
		{"PowerShell 7", "\x1f\u00ef\b\x00\x00\x00", "saved as text"},
		{"PowerShell with UTF-8", "\ufeff\x1f\ufffd\b\x00\x00\x00", "saved as text"},
		{"PowerShell with ASCII", "\x1f?\b\x00\x00\x00", "saved as text"},
		{"PowerShell on plain protobuf", asText(protobuf(50)), "saved as text"},
		{"PowerShell on plain protobuf, in UTF-16", utf16(asText(protobuf(50))), "saved as text"},
		{"PowerShell on an array", utf16("31\r\n139\r\n8\r\n0\r\n"), "saved as text"},
		{"HTML in UTF-16", utf16("<html><body>502"), "an HTML page"},
		{"redirect", `<a href="/login">Found</a>.`, "an HTML page"},
		{"curl -i", "HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n" + gzipped(protobuf(200)), "curl -i"},
		{"curl -i, with little after it", "HTTP/2 200\r\ncontent-length: 9\r\nserver: " + strings.Repeat("x ", 300) + "\r\n\r\n" + gzipped(protobuf(1)), "curl -i"},
		{"curl -i of text", "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\na;b 3\n", "3 samples"},
		{"a server's refusal", "Could not enable CPU profiling: cpu profiling already in use\n", "one line of text"},
		{"OpenTelemetry", "\n\x08\n\x00\x12\x04\n\x00\x12\x00", "OpenTelemetry"},
		{"OpenTelemetry in JSON", `{"resourceProfiles": []}`, "OpenTelemetry"},
		{"base64 of something else", "c29tZSB3b3JkcyBhbmQgbm8gcHJvZmlsZQ==", "not a profile in any known format"},
		{"zeros", gzipped(strings.Repeat("\x00", 1<<20)), "not a profile in any known format"},
		{"prose", "Dear reader,\nthis is a letter.\n", "not a profile in any known format"},
	} {
		t.Run(c.name, func(t *testing.T) {
			opener.Stdin = iotest.HalfReader(strings.NewReader(c.content))
			path := writeFile(t, c.content)
			for source, name := range map[string]string{path: path, "-": "standard input"} {
				opened, err := opener.Open(t.Context(), source)
				if got := outcome(opened, err); !strings.Contains(got, c.want) || err != nil && !strings.HasPrefix(got, name+": ") {
					t.Errorf("%s: got %q, want %q", name, got, c.want)
				}
			}
		})
	}
}

func TestWhatIsNoFile(t *testing.T) {
	opener := Opener{Options: Options{Note: func(note string) { t.Errorf("tried the network: %s", note) }}}
	for _, name := range []string{"cpu.prof", "out/cpu.prof", "heap_03:55:24", "cpu-12:30.prof", "C:/cpu.prof", "100%.prof"} {
		if _, err := opener.Open(t.Context(), name); IsURL(name) || err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := opener.Open(t.Context(), "cpu.prof"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want no such file", err)
	}
	if got := outcome(opener.Open(t.Context(), t.TempDir())); !strings.Contains(got, "a folder") {
		t.Errorf("got %q for a folder", got)
	}
}

func TestReadingThatFailsOrIsCancelled(t *testing.T) {
	broken := errors.New("broken")
	opener := Opener{Options: Options{Stdin: io.MultiReader(strings.NewReader("a;b 1\n"), iotest.ErrReader(broken))}}
	if _, err := opener.Open(t.Context(), "-"); !errors.Is(err, broken) {
		t.Errorf("got %v, want the reader's error", err)
	}

	pipe, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		must(io.WriteString(writer, "a"))
		cancel()
	}()
	opener.Stdin = pipe
	if _, err := opener.Open(ctx, "-"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	if _, err := opener.Open(ctx, writeFile(t, protobuf(1))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v for a file, want the context's error", err)
	}
}
