// Service serves /debug/pprof, prints its URL, and behaves as its arguments say,
// until its standard input is closed. A line that must be named ends in a comment
// with its behaviour.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

const tick = 10 * time.Millisecond

var (
	random  = rand.New(rand.NewPCG(1, 2))
	table   = map[int][4]int{}
	list    [][4]int
	headers [][]byte
	cache   = map[int][]byte{}
	batch   [][]byte
	warm    [][]byte
	garbage []byte
	blocks  [][]byte

	text  string
	texts [3]string

	burstOver = make(chan bool)
)

// Each behaviour is called for tick number n.
var behaviours = map[string]func(n int){
	"map": func(int) {
		for range 1000 {
			table[len(table)] = [4]int{} // map
		}
	},
	"slice": func(int) {
		for range 1000 {
			list = append(list, [4]int{}) // slice
		}
	},
	"string": func(n int) {
		if n%10 == 0 {
			text += strings.Repeat("x", 120<<10) // string
		}
	},
	"three strings": func(n int) {
		for i := 0; n%10 == 0 && i < len(texts); i++ {
			texts[i] += strings.Repeat("x", 80<<10) // three strings
		}
	},
	"blocks": func(n int) {
		if n%25 == 0 {
			blocks = append(blocks, make([]byte, 2<<20+n<<10)) // blocks
		}
	},
	"subslices": func(int) {
		headers = append(headers, read()[:8])
	},
	"goroutines": func(int) { ask() },

	"uncollected": func(int) { debug.SetGCPercent(-1) },
	"collected": func(int) {
		for range 4 {
			garbage = make([]byte, 256<<10)
		}
	},
	"garbage": func(int) { garbage = make([]byte, 128<<10) },
	"sawtooth": func(n int) {
		if n%170 == 0 {
			batch = nil
		}
		batch = append(batch, make([]byte, 100<<10))
	},
	"cache": func(n int) {
		for i := range 30 {
			cache[(30*n+i)%4000] = make([]byte, 4<<10)
		}
	},
	"warm-up": func(n int) {
		if n < 60 {
			warm = append(warm, bytes.Repeat([]byte{1}, 200<<10))
		}
	},
	"level": func(n int) {
		if n >= 150 && n < 350 {
			blocks = append(blocks, make([]byte, 256<<10)) // level
			go func() {
				select {} // level goroutines
			}()
		}
	},
	"pool": func(n int) {
		if n < 100 {
			go func() { select {} }()
		}
	},
	"bursts": func(n int) {
		if n%40 == 0 {
			close(burstOver)
			burstOver = make(chan bool)
			for range max(0, random.IntN(100)-40) {
				go serve(burstOver)
			}
		}
	},
}

func read() []byte {
	return make([]byte, 64<<10) // subslices
}

func ask() {
	answer := make(chan int)
	go func() { // started
		answer <- 42 // goroutines
	}()
}

func serve(over chan bool) {
	buffer := make([]byte, 256<<10)
	<-over
	_, _ = io.Discard.Write(buffer)
}

func main() {
	network, address := flag.String("network", "tcp", ""), flag.String("address", "127.0.0.1:0", "")
	driven := flag.Bool("driven", false, "let half a second pass at each request for /advance, and none otherwise")
	flag.Parse()
	if *driven {
		runtime.MemProfileRate = 16 << 10 // sampling takes no seed
	}
	listener, err := net.Listen(*network, *address)
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()

	n := 0
	advance := func() {
		for _, name := range flag.Args() {
			behaviours[name](n)
		}
		n++
	}
	if *driven {
		http.HandleFunc("/advance", func(http.ResponseWriter, *http.Request) {
			for range 50 {
				advance()
			}
		})
	}
	fmt.Println("http://" + listener.Addr().String())
	if *driven {
		select {}
	}
	// A tick that is late is made up for, so that a busy machine changes no rate.
	for start := time.Now(); ; advance() {
		time.Sleep(time.Until(start.Add(time.Duration(n) * tick)))
	}
}
