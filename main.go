// Hotpath finds out why a Go program is slow. "hotpath help" lists its commands.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"example.com/hotpath/internal/cli"
	"example.com/hotpath/internal/sys/proc"
)

func main() {
	proc.ServeAsKeeper()
	delayFirstCollection()
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// delayFirstCollection lets the heap grow to 32 MB, and not 4, before the
// collector starts. Reading a profile leaves little garbage, and the early
// collections would take a third of the time of a typical report.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
