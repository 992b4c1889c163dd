package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// comeAndGo alternates between rest and keeping some threads busy, for random
// times. Some are shorter than one of go test's runs, and some as long as several.
func comeAndGo(ctx context.Context, workers int) {
	spell := func() time.Duration {
		return min(time.Duration(rand.ExpFloat64()*float64(3*time.Second)), 15*time.Second)
	}
	for workers > 0 && ctx.Err() == nil {
		end := time.Now().Add(spell())
		var busy sync.WaitGroup
		for range 1 + rand.N(workers) {
			busy.Go(func() { churn(end) })
		}
		busy.Wait()
		time.Sleep(spell())
	}
}

// churn takes the caches as well as the processor.
func churn(end time.Time) {
	memory := make([]uint32, 2<<20)
	for at := uint32(1); time.Now().Before(end); {
		for range 10_000 {
			at = at*1664525 + 1013904223
			memory[at>>11] += at
		}
	}
}
