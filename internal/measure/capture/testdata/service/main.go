// Service is a server with known costs, for the tests of profiling it from outside.
// It prints its URL, and runs until its standard input ends.
package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"
)

var (
	sampling     = flag.Bool("sampling", true, "sample blocking and mutexes")
	busy         = flag.Bool("busy", false, "keep a CPU profile running")
	writeTimeout = flag.Duration("write-timeout", 0, "cut every reply after this time")
	timeout      = flag.Duration("timeout", 0, "end every request's context after this time")
	spin         = flag.Bool("spin", false, "keep a processor busy")
	secure       = flag.Bool("tls", false, "serve HTTPS, with HTTP/2 on offer")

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
	if *spin {
		go func() {
			for {
				sum.Add(1)
			}
		}()
	}
	allocateAtStart()
	for range 50 {
		go idleWorker()
	}
	http.HandleFunc("/allocate", allocate)
	http.HandleFunc("/compute", compute)
	http.HandleFunc("/queue", queue)
	http.HandleFunc("/nothing", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/collections", collections)

	server := httptest.NewUnstartedServer(nil)
	if server.Config.WriteTimeout = *writeTimeout; *writeTimeout > 0 || *timeout > 0 {
		server.Config.Handler = http.HandlerFunc(middleware)
	}
	if *secure {
		server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		server.StartTLS()
	} else {
		server.Start()
	}
	fmt.Println(strings.Replace(server.URL, "https", "https+insecure", 1))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// middleware hides the connection, so that the profiling handlers cannot extend their deadline.
func middleware(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(*timeout, time.Hour))
	defer cancel()
	http.DefaultServeMux.ServeHTTP(struct{ http.ResponseWriter }{w}, r.WithContext(ctx))
}

// collections answers with the number that were forced.
func collections(w http.ResponseWriter, _ *http.Request) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Fprint(w, stats.NumForcedGC)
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
