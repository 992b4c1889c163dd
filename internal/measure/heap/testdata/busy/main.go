// Busy keeps 4 MB on each of four stacks, whose goroutines never rest. It ends with its input.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"time"
)

type link struct {
	next *link
	data []byte
}

func deep(n int) int {
	var pad [64]int
	if pad[n%64] = n; n == 0 {
		return 0
	}
	return deep(n-1) + pad[1]
}

func hold(ready *sync.WaitGroup, work func(int)) {
	var head *link
	for range 256 {
		head = &link{head, make([]byte, 16<<10)}
	}
	ready.Done()
	for i := 0; head.next != nil; i++ {
		work(i)
	}
}

func main() {
	var ready sync.WaitGroup
	var grown map[int]*link
	ready.Add(4)
	go hold(&ready, func(i int) {
		if i%1000 == 0 {
			grown = map[int]*link{}
		}
		grown[i] = new(link)
	})
	go hold(&ready, func(i int) { deep(i % 500) })
	go hold(&ready, func(int) { time.Now() })
	go hold(&ready, func(int) {
		done := make(chan bool)
		go func() { runtime.LockOSThread(); close(done) }() // its thread ends with it
		<-done
		runtime.GC()
	})
	ready.Wait()
	fmt.Println("ready")
	io.Copy(io.Discard, os.Stdin)
}
