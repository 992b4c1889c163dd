package capture

import (
	"io"
	"time"
)

// A batchReader lets a slow source get ahead whenever it had to be waited for. A heap profile's
// text comes in writes of 4 kB, and waking up for each would be a fifth of what a watch costs.
type batchReader struct {
	source io.Reader
	paused time.Duration
}

func (r *batchReader) Read(buffer []byte) (int, error) {
	const hadToWait, headStart = 30 * time.Microsecond, 3 * time.Millisecond
	const mostPaused = 300 * time.Millisecond // on a slow machine, every read looks like a wait

	began := time.Now()
	n, err := r.source.Read(buffer)
	if err == nil && time.Since(began) > hadToWait && r.paused < mostPaused {
		time.Sleep(headStart)
		r.paused += headStart
	}
	return n, err
}
