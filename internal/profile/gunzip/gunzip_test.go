package gunzip

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	klauspost "github.com/klauspost/compress/gzip"

	"example.com/hotpath/internal/testkit/proftest"
)

func read(source io.Reader) ([]byte, error) {
	var r Reader
	r.Reset(source)
	return io.ReadAll(&r)
}

// randomText has runs, matches at all distances, and letters so rare that their codes are long.
func randomText(r *rand.Rand, size int) []byte {
	var text []byte
	for len(text) < size {
		switch kind := r.IntN(8); {
		case kind < 3 && len(text) > 0:
			from := len(text) - 1 - r.IntN(min(len(text), 1<<r.IntN(17)))
			for i := range r.IntN(1 << r.IntN(10)) {
				text = append(text, text[from+i])
			}
		case kind == 3:
			text = append(text, byte(r.Uint32()))
		default:
			for range r.IntN(20) {
				text = append(text, byte(r.ExpFloat64()*3))
			}
		}
	}
	return text
}

func compress(t testing.TB, r *rand.Rand, text []byte) []byte {
	var out bytes.Buffer
	level := r.IntN(12) - 2
	var w interface {
		io.WriteCloser
		Flush() error
	}
	if r.IntN(3) == 0 {
		w, _ = klauspost.NewWriterLevel(&out, level)
	} else {
		standard, _ := gzip.NewWriterLevel(&out, level)
		standard.Name, standard.Comment, standard.Extra = strings.Repeat("n", r.IntN(3)), strings.Repeat("c", r.IntN(3)), make([]byte, r.IntN(2)*r.IntN(40000))
		w = standard
	}
	for piece := range slices.Chunk(text, 1<<(7+r.IntN(16))) {
		if _, err := w.Write(piece); err != nil || w.Flush() != nil {
			t.Fatal("cannot compress")
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRoundTrip(t *testing.T) {
	var reader Reader // shared, as its buffers must carry nothing over
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		var want, data []byte
		for range 1 + r.IntN(2) {
			text := randomText(r, r.IntN(1<<r.IntN(20)))
			want, data = append(want, text...), append(data, compress(t, r, text)...)
		}
		wrap := []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader}[seed%3]
		reader.Reset(wrap(bytes.NewReader(data)))
		if got, err := io.ReadAll(&reader); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: %d of %d bytes, %v", seed, len(got), len(want), err)
		}
	}
}

func TestCutStreamGivesATruePrefix(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		text := randomText(r, 1500)
		data := compress(t, r, text)
		for end := max(0, len(data)-1500); end < len(data); end++ {
			got, err := read(bytes.NewReader(data[:end]))
			if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(text, got) || end == len(data)-1 && len(got) != len(text) {
				t.Fatalf("seed %d, cut at %d of %d: %d bytes, %v", seed, end, len(data), len(got), err)
			}
		}
	}
}

func TestSourceErrorIsKept(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	data, broken := compress(t, r, randomText(r, 5000)), errors.New("broken")
	for _, end := range []int{0, len(data) / 2, len(data)} {
		if _, err := read(io.MultiReader(bytes.NewReader(data[:end]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Errorf("after %d bytes: %v", end, err)
		}
	}
}

func compareWithStandard(t *testing.T, data []byte) {
	got, err := read(bytes.NewReader(data))
	var want []byte
	standard, wantErr := gzip.NewReader(bytes.NewReader(data))
	if wantErr == nil {
		want, wantErr = io.ReadAll(standard)
	}
	switch {
	case wantErr == nil && (err != nil || !bytes.Equal(got, want)):
		t.Fatalf("%d bytes and %v, want %d bytes", len(got), err, len(want))
	case wantErr != nil && err == nil && !errors.Is(wantErr, gzip.ErrHeader): // it refuses long names
		t.Fatalf("no error, want %v", wantErr)
	case !bytes.HasPrefix(got, want) && !bytes.HasPrefix(want, got):
		t.Fatal("the data before the error differs")
	}
}

func TestDamageIsJudgedAsByTheStandardLibrary(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 2))
		data := compress(t, r, randomText(r, 3000))
		for range 100 {
			damaged := slices.Clone(data)
			damaged[len(data)-1-r.IntN(min(len(data), 1500))] ^= 1 << r.IntN(8)
			compareWithStandard(t, damaged)
		}
	}
}

func FuzzReader(f *testing.F) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 3))
		f.Add(compress(f, r, randomText(r, 40<<(seed%6))))
	}
	f.Fuzz(compareWithStandard)
}

// BenchmarkReaders shows what this package is for. Give it a profile in $GUNZIP_INPUT.
func BenchmarkReaders(b *testing.B) {
	data, err := os.ReadFile(cmp.Or(os.Getenv("GUNZIP_INPUT"), proftest.CompilerProfile(b)))
	if err != nil {
		b.Fatal(err)
	}
	for name, open := range map[string]func(io.Reader) (io.Reader, error){
		"ours":      func(source io.Reader) (io.Reader, error) { r := new(Reader); r.Reset(source); return r, nil },
		"klauspost": func(source io.Reader) (io.Reader, error) { return klauspost.NewReader(source) },
		"standard":  func(source io.Reader) (io.Reader, error) { return gzip.NewReader(source) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r, err := open(bufio.NewReader(bytes.NewReader(data)))
				if err != nil {
					b.Fatal(err)
				}
				n, err := io.Copy(io.Discard, r)
				if b.SetBytes(n); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
