package limit

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestSizeComesFromTheEnvironment(t *testing.T) {
	for text, want := range map[string]Size{
		"": 2 << 30, "8GiB": 8 << 30, "8gb": 8 << 30, "1.5 G": 3 << 29, "512MiB": 512 << 20, "1k": 1024,
		"8": 0, "B": 0, "-1GiB": 0, "0GiB": 0, "NaNg": 0, "1e30TiB": 0, "lots": 0,
	} {
		t.Setenv(SizeVariable, text)
		if got, err := MaxSize(); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestReaderFailsJustPastTheSize(t *testing.T) {
	const size Size = 2048
	if data, err := io.ReadAll(size.Reader(strings.NewReader(strings.Repeat("a", 2048)), "it is")); len(data) != 2048 || err != nil {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
	_, err := io.ReadAll(size.Reader(strings.NewReader(strings.Repeat("a", 2049)), "it is"))
	const want = "it is more than 2 KiB, which is the limit; if that is expected, raise it, as with HOTPATH_MAX_SIZE=8KiB"
	if past, ok := errors.AsType[*Error](err); !ok || past.Error() != want {
		t.Errorf("got %v", err)
	}
}
