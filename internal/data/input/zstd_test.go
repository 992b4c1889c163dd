package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
)

func readZstd(source io.Reader) ([]byte, error) {
	r, err := newZstdReader(new(content).newLayer(source))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func zstdSample(r *rand.Rand, size int) (text, packed []byte) {
	for len(text) < size {
		text = fmt.Append(text, "word", r.IntN(1<<r.IntN(20)))
	}
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.EncoderLevel(1+r.IntN(2))), zstd.WithEncoderConcurrency(1))
	return text, w.EncodeAll(text, nil)
}

func TestZstdRoundTrip(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		var want, data []byte
		for range 1 + r.IntN(2) {
			text, packed := zstdSample(r, 1<<r.IntN(19))
			skipped := []string{"", "\x53\x2a\x4d\x18\x03\x00\x00\x00abc"}[r.IntN(2)]
			want, data = append(want, text...), slices.Concat(data, []byte(skipped), packed)
		}
		wrap := []func(io.Reader) io.Reader{iotest.HalfReader, iotest.DataErrReader}[seed%2]
		if got, err := readZstd(wrap(bytes.NewReader(data))); !isZstd(data) || err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: %d of %d bytes, %v", seed, len(got), len(want), err)
		}
	}
}

func TestZstdFailuresAreToldApart(t *testing.T) {
	text, data := zstdSample(rand.New(rand.NewPCG(1, 1)), 400_000)
	for end := 1; end < len(data); end += 1 + end/3 {
		if got, err := readZstd(bytes.NewReader(data[:end])); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(text, got) {
			t.Errorf("cut at %d: %d bytes, %v", end, len(got), err)
		}
	}
	broken := errors.New("broken")
	if _, err := readZstd(io.MultiReader(bytes.NewReader(data[:99]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v, want the source's error", err)
	}
	data[len(data)-1] ^= 1
	if _, err := readZstd(bytes.NewReader(data)); !errors.Is(err, errZstd) {
		t.Errorf("got %v for a wrong checksum", err)
	}
}
