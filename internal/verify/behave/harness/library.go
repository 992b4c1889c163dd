package harness

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math/big"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing/iotest"
	"time"

	"example.com/hotpath/internal/verify/behave/wire"
)

// library returns the ways to make well-known types. The name of each is
// the Go expression for a call of it, in which $0 is the first argument.
func library() map[string]any {
	text := strings.NewReader
	funcs := map[string]any{
		wire.ReadAll: func(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, 1<<20)) },
	}
	for name, f := range map[string]any{
		"strings.NewReader($0)":                       text,
		"bytes.NewReader($0)":                         bytes.NewReader,
		"iotest.OneByteReader(strings.NewReader($0))": func(s string) io.Reader { return iotest.OneByteReader(text(s)) },
		"iotest.DataErrReader(strings.NewReader($0))": func(s string) io.Reader { return iotest.DataErrReader(text(s)) },
		"io.MultiReader(strings.NewReader($0), iotest.ErrReader(io.ErrClosedPipe))": func(s string) io.Reader {
			return io.MultiReader(text(s), iotest.ErrReader(io.ErrClosedPipe))
		},
		"bufio.NewReader($0)":    bufio.NewReader,
		"bufio.NewScanner($0)":   bufio.NewScanner,
		"bufio.NewWriter($0)":    bufio.NewWriter,
		"new(bytes.Buffer)":      func() *bytes.Buffer { return new(bytes.Buffer) },
		"new(strings.Builder)":   func() *strings.Builder { return new(strings.Builder) },
		"&smallWriter{Room: $0}": func(room uint16) *SmallWriter { return &SmallWriter{Room: room} },
		"errors.New($0)":         errors.New,
		"error(io.EOF)":          func() error { return io.EOF },
		"context.Background()":   context.Background,
		"func() context.Context { c, end := context.WithCancel(context.Background()); end(); return c }()": canceled,
		"time.Unix(int64($0), int64($1)).UTC()": func(s int32, ns int32) time.Time {
			return time.Unix(int64(s), int64(ns)).UTC()
		},
		`time.Unix($0, 0).In(time.FixedZone("", int(int8($1))*360))`: func(s int64, zone int8) time.Time {
			return time.Unix(s, 0).In(time.FixedZone("", int(zone)*360))
		},
		"big.NewInt($0)":            big.NewInt,
		"new(big.Int).SetBytes($0)": func(b []byte) *big.Int { return new(big.Int).SetBytes(b) },
		"big.NewFloat($0)":          big.NewFloat,
		"regexp.Compile($0)":        regexp.Compile,
		"url.Parse($0)":             url.Parse,
		"reflect.ValueOf($0)":       reflect.ValueOf,
		"reflect.TypeOf($0)":        reflect.TypeOf,
	} {
		funcs[wire.Library+name] = f
	}
	return funcs
}

func canceled() context.Context {
	c, end := context.WithCancel(context.Background())
	end()
	return c
}

// A SmallWriter has no method but Write, and fails once it is out of room.
type SmallWriter struct {
	Room    uint16
	Written []byte
	failed  bool
}

func (w *SmallWriter) Write(p []byte) (int, error) {
	n := min(len(p), max(int(w.Room)-len(w.Written), 0))
	w.Written = append(w.Written, p[:n]...)
	if n < len(p) {
		w.failed = true
		return n, io.ErrClosedPipe
	}
	return n, nil
}

func isFull(v reflect.Value) bool {
	return v.Type() == reflect.TypeFor[*SmallWriter]() && !v.IsNil() && v.Interface().(*SmallWriter).failed
}
