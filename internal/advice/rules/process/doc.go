// Package process has the rules that need no source: the collector, piles of goroutines, and leaks.
package process
