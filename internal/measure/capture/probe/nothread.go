//go:build !linux

package probe

import "time"

// Only Linux pins a thread, and says how long it has waited for a processor.

type threadMeters struct{}

func keepToCore(int) {}

func spinUntilReadable(uintptr, time.Duration) {}

func readThread() threadMeters { return threadMeters{} }

func sinceReading(_, _ threadMeters, _ time.Duration) (time.Duration, uint64) { return -1, 0 }
