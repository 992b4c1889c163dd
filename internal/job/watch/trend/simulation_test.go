package trend

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	megabyte = 1 << 20
	grain    = 512 << 10 // the heap profiler takes one sample for each of these
)

// A shape says how much has been allocated and freed when a part of the watch has passed.
// The oldest is freed first.
type shape func(part float64) (allocated, freed float64)

// A scenario draws a program at random, for a watch of some readings.
type scenario func(r *rand.Rand, readings int) shape

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// size draws from 30 MB to 1 GB, evenly on a logarithmic scale.
func size(r *rand.Rand) float64 { return megabyte * math.Exp(between(r, math.Log(30), math.Log(1024))) }

// growing is a shape that frees nothing.
func growing(level func(part float64) float64) shape {
	return func(part float64) (float64, float64) { return level(part), 0 }
}

// container holds a count of elements in storage that it replaces by a factor more when full.
func container(r *rand.Rand, factor float64, count func(part float64) float64) shape {
	smallest := between(r, 1, factor)
	return func(part float64) (allocated, freed float64) {
		capacity := smallest
		for capacity < count(part) {
			freed, capacity = freed+capacity, capacity*factor
		}
		return freed + capacity, freed
	}
}

func poisson(r *rand.Rand, mean float64) (n float64) {
	if mean > 50 {
		return max(0, math.Round(mean+r.NormFloat64()*math.Sqrt(mean)))
	}
	for sum := r.ExpFloat64(); sum < mean; sum += r.ExpFloat64() {
		n++
	}
	return n
}

// simulate watches a shape as hotpath does: at uneven times, and through the samples
// of the heap profiler if there is a grain.
func simulate(r *rand.Rand, s shape, readings int, grain float64) *Series {
	times, marks := make([]float64, readings), []float64{0}
	for i := range times {
		times[i] = float64(i) + 0.4*r.Float64()
		allocated, freed := s(times[i] / float64(readings))
		marks = append(marks, allocated, freed)
	}
	sampled := sample(r, marks, grain)
	series := new(Series)
	for i, t := range times {
		allocated, freed := sampled[marks[2*i+1]], sampled[marks[2*i+2]]
		reading := Reading{Time: time.Duration(t * float64(time.Second)), Level: allocated - freed, Freed: freed, Grain: grain}
		series.Add(reading)
	}
	return series
}

// sample returns what the profiler makes of the bytes up to each mark. An object
// that it saw allocated is the one that it sees freed.
func sample(r *rand.Rand, marks []float64, grain float64) map[float64]float64 {
	sampled, previous := map[float64]float64{}, 0.0
	for _, mark := range slices.Sorted(slices.Values(marks)) {
		if grain == 0 {
			sampled[mark] = mark
		} else {
			sampled[mark] = sampled[previous] + grain*poisson(r, (mark-previous)/grain)
		}
		previous = mark
	}
	return sampled
}

func leaks() map[string]scenario {
	return map[string]scenario{
		"steady": func(r *rand.Rand, _ int) shape {
			base, gain := size(r)*float64(r.IntN(2)), size(r)
			return growing(func(t float64) float64 { return base + gain*t })
		},
		"one in a hundred is kept": func(r *rand.Rand, _ int) shape {
			gain := size(r)
			return func(t float64) (float64, float64) { return 100 * gain * t, 99 * gain * t }
		},
		"after a warm-up": func(r *rand.Rand, _ int) shape {
			warm, gain, until := size(r), size(r), between(r, 0.05, 0.2)
			return growing(func(t float64) float64 { return warm*min(1, t/until) + gain*t })
		},
		"from a third of the way": func(r *rand.Rand, _ int) shape {
			gain, from := size(r), between(r, 0.1, 0.33)
			return growing(func(t float64) float64 { return gain * max(0, t-from) })
		},
		"ever faster": func(r *rand.Rand, _ int) shape {
			gain := size(r)
			return growing(func(t float64) float64 { return gain * t * t })
		},
		"in batches": func(r *rand.Rand, _ int) shape {
			gain, batches, phase := size(r), between(r, 4, 8), r.Float64()
			return growing(func(t float64) float64 { return gain / batches * math.Floor(t*batches+phase) })
		},
		"map": func(r *rand.Rand, _ int) shape {
			gain, age := 2*size(r), between(r, 0, 0.2)
			return container(r, 2, func(t float64) float64 { return gain * (age + t) })
		},
		"map and its values": func(r *rand.Rand, _ int) shape {
			gain, values, age := size(r), size(r), between(r, 0, 0.2)
			table := container(r, 2, func(t float64) float64 { return gain * (age + t) })
			return func(t float64) (float64, float64) {
				allocated, freed := table(t)
				return allocated + values*(age+t), freed
			}
		},
		"slice": func(r *rand.Rand, _ int) shape {
			gain, age := size(r), between(r, 0, 1)
			return container(r, 1.25, func(t float64) float64 { return gain * (age + t) })
		},
	}
}

func steadies() map[string]scenario {
	sawtooth := func(r *rand.Rand, period float64) shape {
		height, phase, base := size(r), r.Float64(), size(r)*float64(r.IntN(2))
		return func(t float64) (float64, float64) {
			return base + height*(t/period+phase), height * math.Floor(t/period+phase)
		}
	}
	return map[string]scenario{
		"turnover": func(r *rand.Rand, _ int) shape {
			level, turns := size(r)/between(r, 1, 30), math.Exp(between(r, -2, 5))
			return func(t float64) (float64, float64) { return level + level*turns*t, level * turns * t }
		},
		"garbage": func(r *rand.Rand, readings int) shape {
			usual := size(r) / 20
			return func(t float64) (float64, float64) {
				freed := 1000 * usual * t * float64(readings)
				return freed + usual*math.Exp(r.NormFloat64()), freed
			}
		},
		"sawtooth":      func(r *rand.Rand, _ int) shape { return sawtooth(r, between(r, 0.02, 0.3)) },
		"slow sawtooth": func(r *rand.Rand, _ int) shape { return sawtooth(r, between(r, 0.3, 0.8)) },
		"sawtooth in time with the readings": func(r *rand.Rand, readings int) shape {
			return sawtooth(r, between(r, 0.9, 1.1)/float64(readings))
		},
		"cache that fills": func(r *rand.Rand, _ int) shape {
			full, at := size(r)/between(r, 1, 5), between(r, 0.1, 0.7)
			return growing(func(t float64) float64 { return full * min(1, t/at) })
		},
		"cache that evicts": func(r *rand.Rand, _ int) shape {
			full, at := size(r)/between(r, 1, 5), between(r, 0.1, 0.7)
			return func(t float64) (float64, float64) { return full * t / at, full * max(0, t/at-1) }
		},
		"cache of random keys": func(r *rand.Rand, _ int) shape {
			full, speed := size(r), between(r, 4, 10)
			return growing(func(t float64) float64 { return full * (1 - math.Exp(-speed*t)) })
		},
		"map that fills": func(r *rand.Rand, _ int) shape {
			full, at := size(r), between(r, 0.1, 0.4)
			return container(r, 2, func(t float64) float64 { return full * min(1, t/at) })
		},
		"load step": func(r *rand.Rand, _ int) shape {
			level, more, at, turns := size(r), size(r), r.Float64(), math.Exp(between(r, -2, 5))
			return func(t float64) (float64, float64) {
				return level + more*max(0, min(1, (t-at)*10)) + level*turns*t, level * turns * t
			}
		},
		"bursts": func(r *rand.Rand, _ int) shape {
			var starts, heights []float64
			for range 1 + r.IntN(6) {
				starts, heights = append(starts, r.Float64()), append(heights, size(r))
			}
			length := between(r, 0.02, 0.25)
			return func(t float64) (allocated, freed float64) {
				for i, start := range starts {
					allocated += heights[i] * max(0, min(1, 2*(t-start)/length))
					if t > start+length {
						freed += heights[i]
					}
				}
				return allocated, freed
			}
		},
	}
}
