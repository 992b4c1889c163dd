// Package trend tells a quantity that leaks from one that only varies.
//
// It looks at a series' minimum: at each time, the least that the level has been
// since. That is what was never given back. A leak's minimum rises above all that
// came before, either steadily or in steps, and has not stopped rising.
package trend

import (
	"math"
	"slices"
	"time"
)

// A Reading is the level of a quantity at one time.
type Reading struct {
	Time  time.Duration // from any fixed moment
	Level float64
	// Freed counts all that has ever left the level. Without it, the level's falls stand in.
	Freed float64
	// Grain is the variance of the level over the level, as far as chance decides it.
	Grain float64
}

// A Series is readings in order of time. Its size is fixed, as it keeps older
// readings ever more coarsely. The zero value is empty.
type Series struct {
	buckets []bucket
	last    Reading
	freed   float64 // since the first reading
	peak    float64
}

// A bucket is one reading or several in a row, kept as the lowest of them.
type bucket struct {
	time         time.Duration
	level, freed float32
	// high is the most that lasted for two readings. A slice that is being copied
	// counts twice in one.
	high     float32
	readings int32
}

const mostBuckets = 48

// Add adds a reading, unless it is no later than the last.
func (s *Series) Add(r Reading) {
	high := r.Level
	if len(s.buckets) > 0 {
		if r.Time <= s.last.Time {
			return
		}
		s.freed += max(0, r.Freed-s.last.Freed, s.last.Level-r.Level)
		high = min(high, s.last.Level)
	}
	if len(s.buckets) == mostBuckets {
		s.coarsen(r.Time)
	}
	s.buckets = append(s.buckets, bucket{r.Time, float32(r.Level), float32(s.freed), float32(high), 1})
	s.last, s.peak = r, max(s.peak, r.Level)
}

// coarsen joins the two neighbours that are shortest for their age, so that the
// last minutes and the last days can both be judged.
func (s *Series) coarsen(now time.Duration) {
	best, least := 0, math.Inf(1)
	for i, first := range s.buckets[:len(s.buckets)-1] {
		if size := float64(first.readings+s.buckets[i+1].readings) / float64(now-first.time); size < least {
			best, least = i, size
		}
	}
	a, b := s.buckets[best], s.buckets[best+1]
	joined := a
	if b.level < a.level {
		joined = b
	}
	joined.high, joined.readings = max(a.high, b.high), a.readings+b.readings
	s.buckets = slices.Replace(s.buckets, best, best+2, joined)
}

// Fork returns a series of the same times that has always been at a level, and
// whose count of Freed stands at freed.
func (s *Series) Fork(level, freed float64) Series {
	fork := Series{
		buckets: make([]bucket, 0, mostBuckets), last: Reading{Time: s.last.Time, Level: level, Freed: freed}, peak: level,
	}
	for _, p := range s.buckets {
		fork.buckets = append(fork.buckets, bucket{
			time: p.time, level: float32(level), high: float32(level), readings: p.readings,
		})
	}
	return fork
}

// Level returns the latest level.
func (s *Series) Level() float64 { return s.last.Level }

// Peak returns the highest level that there has been.
func (s *Series) Peak() float64 { return s.peak }

// Readings returns how many there have been.
func (s *Series) Readings() int { return readingsIn(s.buckets) }

func readingsIn(buckets []bucket) (n int) {
	for _, s := range buckets {
		n += int(s.readings)
	}
	return n
}

// Rate returns the usual change in a second, over the last part of the series.
func (s *Series) Rate(over time.Duration) float64 {
	first := slices.IndexFunc(s.buckets, func(p bucket) bool { return p.time >= s.last.Time-over })
	return medianSlope(s.buckets[max(0, first):])
}

// medianSlope is the Theil–Sen estimate, which a few wild readings do not move.
// It takes only pairs that are far apart, as sampled levels rise in jerks.
func medianSlope(buckets []bucket) float64 {
	var slopes []float64
	for i, a := range buckets {
		for _, b := range buckets[i+1:] {
			if gap := b.time - a.time; gap >= (buckets[len(buckets)-1].time-buckets[0].time)/2 {
				slopes = append(slopes, float64(b.level-a.level)/gap.Seconds())
			}
		}
	}
	if len(slopes) == 0 {
		return 0
	}
	slices.Sort(slopes)
	return (slopes[(len(slopes)-1)/2] + slopes[len(slopes)/2]) / 2
}
