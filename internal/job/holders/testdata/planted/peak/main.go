// Peak holds 32 MB for a while in a local variable, and at its end 8 MB, or 64 MB if it has an argument.
package main

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"example.com/planted/item"
)

var results []*item.Item

func work() {
	batch := map[int]*item.Item{}
	for i := range 512 {
		batch[i] = item.New(64 << 10)
	}
	runtime.GC()
	for range 200 { // in steps, so that a machine that stalls cannot skip it
		time.Sleep(5 * time.Millisecond)
	}
	fmt.Println("worked", len(batch[len(os.Args)].Data))
}

func main() {
	work()
	if len(os.Args) > 1 {
		results = append(results, item.New(64<<20))
		os.Exit(0)
	}
	results = append(results, item.New(8<<20))
}
