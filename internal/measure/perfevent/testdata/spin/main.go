// Spin waits for a line, and then writes its own CPU profile of some work on a new thread.
package main

import (
	"bufio"
	"os"
	"runtime"
	"runtime/pprof"
)

var sink uint64

// leaf has no frame, so a walk of the frame pointers misses its caller.
//
//go:noinline
func leaf(n int) {
	x := sink
	for range n {
		x = x*x + 1
	}
	sink = x
}

func inlined(n int) {
	x := sink
	for range n {
		x = x*x + 3
	}
	sink = x
}

//go:noinline
func heavy() { leaf(300_000); sink++ }

//go:noinline
func light() { leaf(100_000); inlined(200_000) }

func main() {
	runtime.LockOSThread()
	os.Stderr.WriteString("ready\n")
	bufio.NewReader(os.Stdin).ReadString('\n')
	pprof.StartCPUProfile(os.Stdout)
	done := make(chan bool)
	go func() {
		for range 2000 {
			heavy()
			light()
		}
		done <- true
	}()
	<-done
	pprof.StopCPUProfile()
}
