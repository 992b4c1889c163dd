package load

import (
	"bufio"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzReply checks that a reply which net/http reads too is read alike, and that
// the way in which it arrives makes no difference.
func FuzzReply(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 10 {
		f.Add(randomResponse(random, false))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := readReply(bufio.NewReader(strings.NewReader(text)), false)
		slow, slowErr := readReply(bufio.NewReader(iotest.OneByteReader(strings.NewReader(text))), false)
		if (err == nil) != (slowErr == nil) || err == nil && got != slow {
			t.Fatalf("whole it gives %+v, %v; byte by byte %+v, %v", got, err, slow, slowErr)
		}
		if err != nil {
			return
		}
		if got.length < 0 || got.length > int64(len(text)) {
			t.Fatalf("a body of %d bytes in a reply of %d", got.length, len(text))
		}
		response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), nil)
		if err != nil {
			return
		}
		defer response.Body.Close()
		if response.StatusCode >= http.StatusOK && response.StatusCode != got.status {
			t.Fatalf("the status is %d, and %d for net/http", got.status, response.StatusCode)
		}
		length, err := io.Copy(io.Discard, response.Body)
		if err == nil && response.StatusCode >= http.StatusOK && response.ContentLength >= 0 && !got.chunked && length != got.length {
			t.Fatalf("the body has %d bytes, and %d for net/http", got.length, length)
		}
	})
}
