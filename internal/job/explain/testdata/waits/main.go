// Waits is a service whose handlers wait in known ways. It traces itself while it is sent requests, once for each
// scene, into the folder that it is given. Beside each trace it writes what the handlers' own clocks measured.
package main

import (
	"bufio"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const pause, clients, each = 20 * time.Millisecond, 6, 2

var (
	backend  string
	pooled   = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}
	limited  = &http.Client{Transport: &http.Transport{MaxConnsPerHost: 1}}
	single   = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	db       *sql.DB
	mu       sync.Mutex
	places   = make(chan struct{}, 1)
	jobs     = make(chan chan int, clients)
	sum      atomic.Int64
	handed   = make(chan chan int)
	selected = make(chan chan int)
	turn     atomic.Int64
	release  = make(chan int)
)

func call(client *http.Client) {
	response, err := client.Get(backend)
	if err != nil {
		log.Fatal(err)
	}
	io.Copy(io.Discard, response.Body)
	response.Body.Close()
}

func sleeps(_ http.ResponseWriter, r *http.Request) {
	defer clock()()
	io.Copy(io.Discard, r.Body)
	time.Sleep(pause) // sleep
}

func neverWaits(http.ResponseWriter, *http.Request) {}

func pool(http.ResponseWriter, *http.Request) {
	places <- struct{}{} // pool
	call(pooled)         // holds the place
	<-places
}

func lock(http.ResponseWriter, *http.Request) {
	mu.Lock() // lock
	defer mu.Unlock()
	call(pooled) // holds the lock
}

func briefLock(http.ResponseWriter, *http.Request) {
	call(pooled)
	mu.Lock()
	for start := time.Now(); time.Since(start) < pause/4; {
		sum.Add(1)
	}
	mu.Unlock()
}

func serial(http.ResponseWriter, *http.Request) {
	call(pooled) // once
	for range 3 {
		call(pooled) // serial
	}
}

func parallel(http.ResponseWriter, *http.Request) {
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { call(pooled) })
	}
	all.Go(func() {
		time.Sleep(15 * pause) // slowest
	})
	all.Wait()
}

func retry(_ http.ResponseWriter, r *http.Request) {
	for range 3 {
		call(pooled)
		select { // back-off
		case <-time.After(pause):
		case <-r.Context().Done():
		}
	}
}

func query(http.ResponseWriter, *http.Request) {
	db.Exec("") // SQL pool
}

func limit(http.ResponseWriter, *http.Request) { call(limited) }

func dial(http.ResponseWriter, *http.Request) { call(single) }

func queue(http.ResponseWriter, *http.Request) {
	done := make(chan int)
	jobs <- done
	<-done // reply
}

func worker() {
	for done := range jobs {
		time.Sleep(pause) // work
		done <- 1
	}
}

func handOver(http.ResponseWriter, *http.Request) {
	done := make(chan int, 1)
	handed <- done // hands over
	<-done
}

func handOverOrGiveUp(_ http.ResponseWriter, r *http.Request) {
	done := make(chan int, 1)
	select { // offers
	case selected <- done:
	case <-r.Context().Done():
	}
	select {
	case <-done:
	case <-r.Context().Done():
	}
}

func taker() {
	for {
		var done chan int
		select {
		case done = <-handed:
		case done = <-selected:
		}
		time.Sleep(5 * pause) // taken
		done <- 1
	}
}

func gather(http.ResponseWriter, *http.Request) {
	var all sync.WaitGroup
	all.Go(func() {
		time.Sleep(15 * pause) // gathered
	})
	done := make(chan int)
	go func() { all.Wait(); close(done) }()
	<-done
}

func tooSlow(http.ResponseWriter, *http.Request) {
	time.Sleep(time.Hour) // too slow
}

func forgets(_ http.ResponseWriter, r *http.Request) {
	go tooSlow(nil, nil)
	call(pooled)
	select { // backs off
	case <-time.After(5 * pause):
	case <-r.Context().Done():
	}
}

func stream(w http.ResponseWriter, _ *http.Request) {
	for range 3 {
		w.Write([]byte("."))
		w.(http.Flusher).Flush()
		time.Sleep(pause) // paces
	}
}

func mixed(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > 0 {
		http.HandlerFunc(handOver).ServeHTTP(w, r)
	}
}

func cached(http.ResponseWriter, *http.Request) {
	if turn.Add(1)%2 == 0 {
		call(pooled)
	}
}

// hang has three requests stuck on a lock for all of a trace, and two that idle as a WebSocket does.
// One for a profile ends meanwhile, and is no request of the service.
func hang() {
	var entered sync.WaitGroup
	entered.Add(5)
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(http.ResponseWriter, *http.Request) { time.Sleep(pause) })
	mux.HandleFunc("/idle", func(http.ResponseWriter, *http.Request) { entered.Done(); <-release })
	mux.HandleFunc("/stuck", func(http.ResponseWriter, *http.Request) {
		entered.Done()
		mu.Lock() // stuck
	})
	mux.Handle("/profile", logged(http.HandlerFunc(pprof.Profile)))
	mu.Lock()
	other := httptest.NewServer(mux)
	for _, path := range []string{"/profile?seconds=1", "/idle", "/idle", "/stuck", "/stuck", "/stuck"} {
		go http.Get(other.URL + path)
	}
	entered.Wait()
	scene("hang", httptest.NewServer(mux), 1500*time.Millisecond)
}

func task(_ http.ResponseWriter, r *http.Request) {
	_, t := trace.NewTask(r.Context(), "job")
	defer t.End()
	time.Sleep(pause)
}

func fetch(context.Context) { call(pooled) }

//go:noinline
func injected(get func(context.Context)) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { get(r.Context()) }
}

// These two make a system call of their own, and so are on a stack without the handler.
func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r)
		os.Stat(".")
	})
}

func guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		os.Stat(".")
		next(w, r)
	}
}

func main() {
	backend = "http://" + answer("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
	db = sql.OpenDB(connector(answer("\n")))
	db.SetMaxOpenConns(1)
	go worker()
	go taker()

	plain := func(h http.HandlerFunc) *httptest.Server { return httptest.NewServer(h) }
	for name, h := range map[string]http.HandlerFunc{
		"pool": pool, "lock": lock, "briefLock": briefLock, "serial": serial, "parallel": parallel, "retry": retry,
		"query": query, "limit": limit, "dial": dial, "queue": queue, "task": task, "injected": injected(fetch),
		"handOver": handOver, "handOverOrGiveUp": handOverOrGiveUp, "gather": gather, "forgets": forgets,
		"stream": stream, "sometimes": cached, "besideUnnamed": mixed,
	} {
		scene(name, plain(h))
	}
	wrapped := logged(guarded(sleeps))
	h2 := httptest.NewUnstartedServer(wrapped)
	h2.EnableHTTP2 = true
	h2.StartTLS()
	scene("h2", h2)
	scene("h1", httptest.NewServer(wrapped))
	scene("tls", httptest.NewTLSServer(wrapped))
	scene("timeout", httptest.NewServer(logged(http.TimeoutHandler(guarded(sleeps), time.Hour, ""))))
	scene("unnamed", httptest.NewServer(logged(guarded(neverWaits))))
	scene("timedOut", httptest.NewServer(logged(http.TimeoutHandler(http.HandlerFunc(tooSlow), 25*pause, ""))))
	hang()
}

var clocks struct {
	sync.Mutex
	seconds []float64
}

func clock() func() {
	start := time.Now()
	return func() {
		seconds := time.Since(start).Seconds()
		clocks.Lock()
		defer clocks.Unlock()
		clocks.seconds = append(clocks.seconds, seconds)
	}
}

func scene(name string, server *httptest.Server, linger ...time.Duration) {
	file, err := os.Create(filepath.Join(os.Args[1], name))
	if err != nil || trace.Start(file) != nil {
		log.Fatal("no trace: ", err)
	}
	clocks.seconds = nil
	var sending sync.WaitGroup
	for client := range clients {
		sending.Go(func() {
			for range each {
				response, err := server.Client().Post(server.URL, "", strings.NewReader(strings.Repeat("body", client%2)))
				if err != nil {
					log.Fatal(err)
				}
				io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}
	sending.Wait()
	server.Close()
	time.Sleep(slices.Max(append(linger, pause)))
	trace.Stop()
	text, _ := json.Marshal(clocks.seconds)
	os.WriteFile(file.Name()+".json", text, 0o666)
}

// answer serves a reply for each empty line, after a pause. It is no server that hotpath knows.
func answer(reply string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			go func() {
				defer c.Close()
				for lines := bufio.NewScanner(c); lines.Scan(); {
					if lines.Text() == "" {
						time.Sleep(pause)
						fmt.Fprint(c, reply)
					}
				}
			}()
		}
	}()
	return listener.Addr().String()
}

type connector string

func (connector) Driver() driver.Driver { return nil }

func (address connector) Connect(context.Context) (driver.Conn, error) {
	c, err := net.Dial("tcp", string(address))
	return connection{c}, err
}

type connection struct{ net.Conn }

func (connection) Prepare(string) (driver.Stmt, error) { return nil, driver.ErrSkip }
func (connection) Begin() (driver.Tx, error)           { return nil, driver.ErrSkip }

func (c connection) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	fmt.Fprintln(c)
	_, err := c.Read(make([]byte, 1))
	return driver.ResultNoRows, err
}
