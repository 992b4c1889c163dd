// Genday writes a day of one service's snapshots, both as a store and as the profile
// files that were put into it. Each CPU profile is a seeded draw from the stacks of
// a larger one. The heap profile is the same each time, with counts that go up.
//
//	genday -cpu default.pgo -heap heap.pb.gz -o DIR    # DIR/store, DIR/cpu and DIR/heap
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/atomicfile"
)

const (
	every   = 30 * time.Second
	samples = 400 // in each CPU profile
	period  = 10 * time.Millisecond
)

func main() {
	log.SetFlags(0)
	cpu := flag.String("cpu", "", "the `profile` to draw stacks from")
	heap := flag.String("heap", "", "the heap `profile`")
	dir := flag.String("o", "day", "the `folder` to write")
	location := flag.String("store", "", "write the store to this `location`, and not into the folder")
	flag.Parse()
	if err := run(*cpu, *heap, *dir, cmp.Or(*location, filepath.Join(*dir, "store"))); err != nil {
		log.Fatal(err)
	}
}

func run(cpuPath, heapPath, dir, location string) error {
	pool, err := read(cpuPath)
	heap, heapErr := read(heapPath)
	if err := errors.Join(err, heapErr, os.MkdirAll(filepath.Join(dir, "cpu"), 0o777), os.MkdirAll(filepath.Join(dir, "heap"), 0o777)); err != nil {
		return err
	}
	ctx, noBatches := context.WithCancel(context.Background())
	w, err := store.NewWriter(ctx, location, store.WriteOptions{Every: every})
	noBatches()
	if err != nil {
		return err
	}
	defer w.Close()

	draw, start := newDrawer(pool), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range int64(24 * time.Hour / every) {
		drawn, err := draw()
		if err != nil {
			return err
		}
		grown := *heap
		grown.Samples = heap.Samples.MapValues(func(sampleType int, value int64) int64 {
			if sampleType < 2 { // alloc_objects and alloc_space
				return value * (i + 1)
			}
			return value
		})
		profiles := map[recording.Type]*profile.Profile{recording.CPU: drawn, recording.Heap: &grown}
		err = w.Save(store.Snapshot{Target: store.Target{Service: "api"}, Time: start.Add(time.Duration(i) * every), Profiles: profiles})
		for t, p := range profiles {
			err = errors.Join(err, atomicfile.Write(filepath.Join(dir, string(t), fmt.Sprintf("%04d.pb.gz", i)), p.Encode))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func read(path string) (*profile.Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return profile.Decode(file)
}

// newDrawer returns a function that samples pool anew, as the profiler would.
func newDrawer(pool *profile.Profile) func() (*profile.Profile, error) {
	random, sums := rand.New(rand.NewPCG(1, 1)), []int64{0}
	for i := range pool.Samples.Len() {
		sums = append(sums, sums[i]+pool.Samples.Value(i, 0))
	}
	return func() (*profile.Profile, error) {
		b := profile.NewBuilder(profile.Header{
			SampleTypes: pool.SampleTypes, PeriodType: pool.PeriodType, Period: int64(period), DurationNanos: int64(samples * period),
		})
		for range samples {
			next, _ := slices.BinarySearch(sums, 1+random.Int64N(sums[len(sums)-1]))
			b.Sample(pool.Samples.Stack(next-1, nil), []int64{1, int64(period)}, profile.NoLabels)
		}
		drawn := b.Profile()
		drawn.Mappings, drawn.Functions, drawn.Locations = pool.Mappings, pool.Functions, pool.Locations
		return profile.Merge(drawn) // which sheds the tables' unused rows
	}
}
