package capture

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

type delayedReader struct {
	io.Reader
	delay time.Duration
	total *time.Duration
}

func (r delayedReader) Read(buffer []byte) (int, error) {
	time.Sleep(r.delay)
	*r.total += r.delay
	return r.Reader.Read(buffer)
}

func TestBatchReaderPausesOnlyForASlowSourceAndNotForLong(t *testing.T) {
	text := strings.Repeat("heap", 1000)
	for delay, want := range map[time.Duration]time.Duration{0: 0, time.Millisecond: 300 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) { // its clock moves only in sleeps
			var waited time.Duration
			began := time.Now()
			got, err := io.ReadAll(&batchReader{source: delayedReader{iotest.OneByteReader(strings.NewReader(text)), delay, &waited}})
			if paused := time.Since(began) - waited; err != nil || string(got) != text || paused != want {
				t.Errorf("with reads of %v: got %d bytes and %v, and paused for %v", delay, len(got), err, paused)
			}
		})
	}
}
