package cases

import (
	"archive/tar"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

func NamedCompressed(name, text string) ([]byte, error) {
	var out bytes.Buffer
	zw := gzip.NewWriter(&out)
	if len(name)%2 == 0 { // the next user must not get it
		zw.Name = name
	}
	if _, err := io.Copy(zw, strings.NewReader(text)); err != nil {
		return nil, err
	}
	if err := zw.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func deflate(w io.Writer, level int, lines []string) error {
	zw, err := flate.NewWriter(w, level)
	if err != nil {
		return err
	}
	defer zw.Close()
	if err := json.NewEncoder(zw).Encode(lines); err != nil {
		return err
	}
	return zw.Close()
}

func JSONCompressed(level int, lines []string) (string, error) {
	var out strings.Builder
	err := deflate(&out, level%13-2, lines)
	return out.String(), err
}

type packer struct{ level int }

func EachCompressed(lines []string) (packed []string) {
	p := &packer{}
	for _, line := range lines {
		var out bytes.Buffer
		zw, _ := zlib.NewWriterLevel(&out, p.level)
		p.level = len(line) % 10 // it goes back by the level that it was made with
		fmt.Fprint(zw, line, line)
		zw.Close()
		packed = append(packed, out.String())
	}
	return packed
}

func respond(w io.Writer, compressed bool, handle func(io.Writer)) {
	if compressed {
		zw := gzip.NewWriter(w)
		defer zw.Close()
		w = zw
	}
	handle(w)
}

func MaybeCompressed(compressed bool, text string) string {
	var out strings.Builder
	respond(&out, compressed, func(w io.Writer) { io.WriteString(w, text) })
	return out.String()
}

// The archive's deferred Close writes to the compressor after that is closed.
func TarCompressed(name string) (n int, err error) {
	var out bytes.Buffer
	zw := gzip.NewWriter(&out)
	tw := tar.NewWriter(zw)
	defer tw.Close()
	tw.WriteHeader(&tar.Header{Name: name})
	err = zw.Close()
	return out.Len(), err
}

func missReturned(w io.Writer, keep bool) *gzip.Writer {
	zw := gzip.NewWriter(w)
	if keep {
		return zw
	}
	zw.Close()
	return nil
}

func missSometimesClosed(w io.Writer, later *[]io.Closer) {
	zw := gzip.NewWriter(w)
	if later == nil {
		zw.Close()
	} else {
		*later = append(*later, zw)
	}
}

func missGoroutine(w io.Writer, text string) {
	zw := gzip.NewWriter(w)
	defer zw.Close()
	go io.WriteString(zw, text)
}

func missReassigned(w io.Writer, other *gzip.Writer) {
	zw := gzip.NewWriter(w)
	if other != nil {
		zw = other
	}
	zw.Close()
}

func missDeferredInLoop(files []io.Writer) {
	for _, w := range files {
		zw := gzip.NewWriter(w)
		defer zw.Close()
	}
}

func missDictionary(w io.Writer, dictionary []byte) {
	zw, _ := zlib.NewWriterLevelDict(w, 1, dictionary)
	zw.Close()
}
