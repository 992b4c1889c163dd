package watch

import (
	"testing"
	"time"

	"example.com/hotpath/internal/profile/memory"
)

func TestAFirstProfileIsAsOldAsTheCollectionBeforeLast(t *testing.T) {
	const interval, recent, old = time.Hour, time.Minute, 24 * time.Hour

	for name, c := range map[string]struct {
		ages     []time.Duration // of the collections
		isRecent bool
	}{
		"no collection":         {nil, false},
		"only one":              {[]time.Duration{recent}, false},
		"one after a long rest": {[]time.Duration{old, old, recent}, false},
		"two of late":           {[]time.Duration{old, recent, recent}, true},
	} {
		stats := &memory.Stats{NumGC: int64(len(c.ages)), PauseEnd: make([]int64, 256)}
		for i, age := range c.ages {
			stats.PauseEnd[i] = time.Now().Add(-age).UnixNano()
		}
		if ran, known := new(identity).hasCollected(stats, interval); ran != c.isRecent || !known {
			t.Errorf("%s: got %v, %v", name, ran, known)
		}
	}
}
