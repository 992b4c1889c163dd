// This is the service that is watched. The benchmark adds its many functions, as
// the list steps, so that its profiles are as large and varied as a real one's.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// A trip goes through some of the steps, and does something in the last.
type trip struct {
	route  []int
	size   int // to allocate
	buffer []byte
	wait   chan bool
}

var steps []func(t *trip, depth int)

func newTrip(r *rand.Rand, size int) *trip {
	t := &trip{size: size}
	for range 8 + r.IntN(16) {
		t.route = append(t.route, r.IntN(len(steps)))
	}
	return t
}

func (t *trip) run() { steps[t.route[0]](t, 1) }

type order struct {
	ID    int
	Items map[string]float64
}

func main() {
	const sampled, kept, waiting = 1 << 20, 100, 200

	stacks := flag.Int("stacks", 0, "")
	busy := flag.Bool("busy", false, "")
	flag.Parse()
	r := rand.New(rand.NewPCG(1, 2))

	// What is kept comes first, so that its pages are never touched and the fleet fits in memory.
	debug.SetGCPercent(5)
	var trips []*trip
	for i := range max(*stacks, kept) * 8 / 7 { // an object of that size is sampled seven times in eight
		t := newTrip(r, sampled)
		if t.run(); i >= kept {
			t.buffer = nil
		}
		trips = append(trips, &trip{route: t.route, buffer: t.buffer})
	}
	debug.FreeOSMemory()
	debug.SetGCPercent(100)
	for i := range waiting {
		go (&trip{route: trips[i%40].route, wait: make(chan bool)}).run()
	}

	var served atomic.Int64
	go func() {
		for {
			t := trip{route: trips[r.IntN(len(trips))].route, size: 2 << 10}
			t.run()
			text, _ := json.Marshal(order{r.Int(), map[string]float64{"tea": 1, "milk": 2.5, "bread": r.Float64()}})
			_ = json.Unmarshal(text, new(order))
			if served.Add(1); !*busy {
				time.Sleep(time.Second)
			}
		}
	}()
	http.HandleFunc("/served", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, served.Load(), time.Now().UnixNano()) })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	fmt.Println("http://" + listener.Addr().String())
	_, _ = io.Copy(io.Discard, os.Stdin)
}
