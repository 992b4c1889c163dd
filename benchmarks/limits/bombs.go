package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A bomb is a head and then one piece over and over, in layers of compression.
type bomb struct {
	name        string
	mebibytes   int // once it is inflated
	head, piece string
	layers      []func(io.Writer) io.WriteCloser // the innermost first
	// The targets. A bomb that inflates to less than the limit is known only once it has filled that much memory.
	mostTime  time.Duration
	mostBytes int64
}

func allBombs() []bomb {
	const sampleType, sample = "\n\x02\x08\x01", "\x12\x02\x10\x01"
	const quick, small = 2 * time.Second, 200 << 20
	gz := func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }
	zs := func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }
	layers := func(list ...func(io.Writer) io.WriteCloser) []func(io.Writer) io.WriteCloser { return list }
	return []bomb{
		{"gzip of zeros", 4096, "", "\x00", layers(gz), quick, small},
		{"gzip of gzip of zeros", 4096, "", "\x00", layers(gz, gz), quick, small},
		{"zstd of zeros", 4096, "", "\x00", layers(zs), quick, small},
		{"gzip of one line", 4096, "", "a", layers(gz), quick, small},
		{"gzip of folded stacks", 4096, "", "a;bcd 1\n", layers(gz), quick, small},
		{"gzip of tiny samples", 4096, sampleType, sample, layers(gz), quick, small},
		{"gzip of gzip of tiny samples", 4096, sampleType, sample, layers(gz, gz), quick, small},
		{"zstd of tiny samples", 4096, sampleType, sample, layers(zs), quick, small},
		{"gzip of fewer tiny samples", 1024, sampleType, sample, layers(gz), time.Minute, 3 << 30},
	}
}

// write compresses a part once and repeats it, as both formats allow.
func (b bomb) write(w io.Writer) error {
	const partSize = 16
	pack := func(layer func(io.Writer) io.WriteCloser, content []byte) ([]byte, error) {
		var packed bytes.Buffer
		z := layer(&packed)
		_, err := z.Write(content)
		err = errors.Join(err, z.Close())
		return packed.Bytes(), err
	}
	head, headErr := pack(b.layers[0], []byte(b.head))
	part, partErr := pack(b.layers[0], bytes.Repeat([]byte(b.piece), partSize<<20/len(b.piece)))
	data, err := slices.Concat(head, bytes.Repeat(part, b.mebibytes/partSize)), errors.Join(headErr, partErr)
	for i := 1; i < len(b.layers) && err == nil; i++ {
		data, err = pack(b.layers[i], data)
	}
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (l *lab) bombs() error {
	fmt.Println("| Bomb | Size | Inflated | CPU time | Peak memory |")
	fmt.Println("|---|--:|--:|--:|--:|")
	for _, b := range allBombs() {
		if !l.selected.MatchString("bomb " + b.name) {
			continue
		}
		path, err := l.input(b.name, b.mebibytes)
		if err != nil {
			return err
		}
		command := []string{l.hotpath, "pprof", "-top", path}
		if runtime.GOOS == "linux" && b.mostBytes < 1<<30 {
			command = append([]string{"sh", "-c", `ulimit -v 3000000 && exec "$@"`, "sh"}, command...)
		}
		usage, said, err := l.measure(command[0], command[1:]...)
		if err == nil || !strings.HasPrefix(said, "hotpath: ") || strings.Count(said, "\n") != 1 {
			return fmt.Errorf("%s was not refused in one line:\n%.500s", b.name, said)
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d kB | %d GiB | %s | %s |\n", b.name, info.Size()>>10, b.mebibytes>>10,
			l.judge(fmt.Sprintf("%.2f s", usage.CPU.Seconds()), usage.CPU <= b.mostTime),
			l.judge(fmt.Sprint(usage.PeakBytes>>20, " MB"), usage.PeakBytes <= b.mostBytes))
	}
	return nil
}
