// Package limit holds the bounds on input that docs/inputs.md states.
package limit

import (
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/hotpath/internal/sys/unit"
)

const (
	// Line is the most bytes in a line of text, or in a record of a profile.
	Line = 16 << 20
	// Depth is the most frames in a stack, inlined calls included.
	Depth = 1 << 20
	// SampleTypes is the most values in a sample.
	SampleTypes = 1 << 10

	// SizeVariable names the environment variable that sets Size.
	SizeVariable = "HOTPATH_MAX_SIZE"
	defaultSize  = 2 << 30
)

// An Error says that input is past a limit. Nothing else need be wrong with it.
type Error struct {
	message string
}

func (e *Error) Error() string { return e.message }

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

// TooDeep returns the error for a stack past Depth.
func TooDeep() error {
	return Errorf("a stack has more than %d frames, which is the limit; record it with a profiler that cuts stacks", Depth)
}

// A Size bounds one input in bytes: as it arrives, once it is decompressed, and in memory.
type Size int64

// MaxSize returns the size that the environment sets, or else the default.
func MaxSize() (Size, error) {
	text := os.Getenv(SizeVariable)
	if text == "" {
		return defaultSize, nil
	}
	size, ok := unit.ParseBytes(text)
	if !ok || size < 1024 { // "8" is not meant as bytes
		return 0, fmt.Errorf("%s is %q, which is not a size; write it like 512MiB or 8GiB", SizeVariable, text)
	}
	return Size(size), nil
}

func (s Size) String() string {
	number, units := float64(s)/1024, "KMGT"
	for number >= 1024 && len(units) > 1 {
		number, units = number/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %ciB", number, units[0])
}

// Exceeded returns the error for input past s. It begins with the words given, such as "it inflates to".
func (s Size) Exceeded(words string) error {
	return Errorf("%s more than %v, which is the limit; if that is expected, raise it, as with %s=%s",
		words, s, SizeVariable, strings.ReplaceAll((4*s).String(), " ", ""))
}

// Reader returns a reader that fails with s.Exceeded(words), where an
// io.LimitedReader would pass off a part for the whole.
func (s Size) Reader(r io.Reader, words string) io.Reader {
	return &reader{source: r, size: s, words: words}
}

type reader struct {
	source     io.Reader
	size, read Size
	words      string
}

func (r *reader) Read(buffer []byte) (int, error) {
	n, err := r.source.Read(buffer)
	r.read += Size(n)
	if r.read > r.size {
		return 0, r.size.Exceeded(r.words)
	}
	return n, err
}
