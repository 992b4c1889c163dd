// Service is a server with known costs, for the tests of profiling it from outside.
// It prints its URL, and runs until its standard input ends.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"sync/atomic"
	"time"
)

var (
	sampling     = flag.Bool("sampling", true, "sample blocking and mutexes")
	busy         = flag.Bool("busy", false, "keep a CPU profile running")
	writeTimeout = flag.Duration("write-timeout", 0, "cut every reply after this time")

	kept atomic.Pointer[[]byte]
	sum  atomic.Uint64
	jobs = make(chan struct{})
	slot = make(chan struct{}, 1)
)

func main() {
	flag.Parse()
	if *sampling {
		runtime.SetBlockProfileRate(1)
		runtime.SetMutexProfileFraction(1)
	}
	if *busy {
		_ = pprof.StartCPUProfile(io.Discard)
	}
	allocateAtStart()
	for range 50 {
		go idleWorker()
	}
	http.HandleFunc("/allocate", allocate)
	http.HandleFunc("/compute", compute)
	http.HandleFunc("/queue", queue)
	http.HandleFunc("/nothing", func(http.ResponseWriter, *http.Request) {})

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	go (&http.Server{Handler: http.HandlerFunc(middleware), WriteTimeout: *writeTimeout}).Serve(listener)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// middleware hides the connection, so that the profiling handlers cannot extend their deadline.
func middleware(w http.ResponseWriter, r *http.Request) {
	http.DefaultServeMux.ServeHTTP(struct{ http.ResponseWriter }{w}, r)
}

func allocateAtStart() { kept.Store(new(make([]byte, 32<<20))) }

func allocate(http.ResponseWriter, *http.Request) { kept.Store(new(make([]byte, 1<<20))) }

func compute(http.ResponseWriter, *http.Request) {
	x := uint64(1)
	for i := range uint64(2_000_000) {
		x = x*x + i
	}
	sum.Add(x)
	jobs <- struct{}{}
}

func idleWorker() {
	for range jobs {
	}
}

// queue lets one request in at a time.
func queue(http.ResponseWriter, *http.Request) {
	slot <- struct{}{}
	time.Sleep(2 * time.Millisecond)
	<-slot
	jobs <- struct{}{}
}
