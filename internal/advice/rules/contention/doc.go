// Package contention has the rules for locks and channels at which goroutines queue.
package contention
