// Subject starts goroutines in known states, and then does what its argument
// says: dump, panic, wait (for a signal), or profiles (into the current folder).
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"time"
)

var (
	never     = make(chan int)
	kept      [][]byte
	resources = pprof.NewProfile("example.com/resources")
)

func receive() { <-never }

//go:noinline
func worker() { receive() }

//go:noinline
func pinned() {
	runtime.LockOSThread()
	select {}
}

//go:noinline
func deep(n int) {
	if n == 0 {
		<-never
	}
	deep(n - 1)
}

// ping is inlined into pong, which so calls itself.
func ping(n int) { pong(n - 1) }

//go:noinline
func pong(n int) {
	if n == 0 {
		<-never
	}
	ping(n)
}

func allocate(size int) []byte { return make([]byte, size) }

//go:noinline
func fill() {
	for i := 0; i < 3000; i++ {
		if block := allocate(100 << (i % 8)); i%3 == 0 {
			kept = append(kept, block)
		}
	}
}

//go:noinline
func contend() {
	var lock sync.Mutex
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for j := 0; j < 25; j++ {
				lock.Lock()
				time.Sleep(10 * time.Microsecond)
				lock.Unlock()
			}
		}()
	}
	group.Wait()
}

func start() {
	pprof.Do(context.Background(), pprof.Labels("job", `a "b", c]: é`, "state", "mine"), func(context.Context) {
		for i := 0; i < 3; i++ {
			go worker()
		}
	})
	go pinned()
	go deep(110)
	go pong(3)
	for buffer := make([]byte, 1<<20); ; time.Sleep(time.Millisecond) {
		dump := string(buffer[:runtime.Stack(buffer, true)])
		if strings.Count(dump, "[chan receive") == 5 && strings.Contains(dump, "[select") {
			return
		}
	}
}

// writeProfiles writes each profile as protobuf, as text, and as protobuf again.
// The text can be compared with the others if those agree.
func writeProfiles() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(3)
	contend()
	fill()
	resources.Add(1, 0)
	resources.Add(2, 0)
	runtime.GC()
	debug.SetGCPercent(-1)
	// Writing goroutineleak would run the collector, and so change the heap profile.
	for i, name := range []string{"allocs", "heap", "block", "mutex", "goroutine", "threadcreate", resources.Name()} {
		for try := 0; try < 3; try++ {
			for step, level := range []int{0, 1, 0} {
				file, err := os.Create(fmt.Sprintf("%d-%d.%d", i, try, step))
				if err != nil {
					panic(err)
				}
				pprof.Lookup(name).WriteTo(file, level)
				file.Close()
			}
		}
		fmt.Println(name)
	}
}

func main() {
	runtime.MemProfileRate = 4096
	start()
	switch os.Args[1] {
	case "dump":
		pprof.Lookup("goroutine").WriteTo(os.Stderr, 2)
	case "panic":
		defer func() { panic("again") }()
		panic("boom\ngoroutine trouble (see main.go:1)")
	case "wait":
		fmt.Println("ready")
		time.Sleep(time.Minute)
	case "profiles":
		writeProfiles()
	}
}
