// Fib writes a CPU profile of a recursive function to standard output.
package main

import (
	"os"
	"runtime/pprof"
	"time"
)

var state uint64

func stir(n int) {
	state = (state*6364136223846793005 + uint64(n)) % 1000000007
}

func Fib(n int) int {
	stir(n)
	if n < 2 {
		return n
	}
	a := Fib(n - 1)
	b := Fib(n - 2)
	return a + b
}

func main() {
	if err := pprof.StartCPUProfile(os.Stdout); err != nil {
		panic(err)
	}
	defer pprof.StopCPUProfile()
	for start := time.Now(); time.Since(start) < time.Second; {
		Fib(25)
	}
}
