package capture

import (
	"slices"
	"time"
)

// A progress is how many requests were done, at moments in order.
type progress []moment

type moment struct {
	time time.Time
	done float64
}

// recordProgress notes it often, for up to about a length of time.
func recordProgress(done func() int64, length time.Duration) (stop func() progress) {
	const every = 5 * time.Millisecond

	now := func() moment { return moment{time.Now(), float64(done())} }
	moments, result := progress{now()}, make(chan progress)
	ticker, stopped := time.NewTicker(every*max(1, length/longestPiece)), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				moments = append(moments, now())
			case <-stopped:
				result <- append(moments, now())
				return
			}
		}
	}()
	return func() progress {
		close(stopped)
		return <-result
	}
}

// at interpolates the number of requests that were done at a time.
func (p progress) at(t time.Time) float64 {
	i, _ := slices.BinarySearchFunc(p, t, func(m moment, t time.Time) int { return m.time.Compare(t) })
	if i == 0 || i == len(p) {
		return p[min(i, len(p)-1)].done
	}
	before, after := p[i-1], p[i]
	return before.done + (after.done-before.done)*float64(t.Sub(before.time))/float64(after.time.Sub(before.time))
}
