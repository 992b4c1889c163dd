// Rest fills its heap with no collection, rests, and ends. Nothing in it wastes an array.
package main

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"example.com/planted/item"
)

type user struct{ avatar []byte }

var (
	byID   = map[int]*user{} // declares byID
	byName = map[string]*user{}
	guest  user
	codes  [1 << 15]string
	sink   string
	parent context.Context
	first  context.Context
)

func wait(never chan int, buffer []byte) {
	<-never
	println(buffer[0])
}

// linger has pointers without a name, of which only some have a type.
func linger(never chan int, buffer []byte) {
	<-never
	println(len(buffer), buffer[0])
}

func derive(parent context.Context) context.Context {
	ctx, cancel := context.WithCancel(parent)
	_ = cancel
	return ctx
}

//go:noinline
func buffer() []byte { return make([]byte, 16<<10) }

//go:noinline
func fill() {
	guest.avatar = buffer() // fills another
	for i := range 512 {
		u := &user{avatar: buffer()}
		byID[i] = u // stores into byID
		byName[strconv.Itoa(i)] = u
	}
	for i := range codes { // each shares its 16 bytes with garbage
		codes[i], sink = strconv.Itoa(100+i%800), strconv.Itoa(1e11+i)
	}
	parent, first = derive(context.Background()), derive(context.Background())
	for i, last := 0, first; i < 128; i++ {
		derive(context.WithValue(parent, i, make([]byte, 4<<10)))
		last = derive(context.WithValue(last, i, make([]byte, 4<<10)))
	}
	for range 64 {
		go wait(make(chan int), buffer())
		go linger(make(chan int), make([]byte, 16<<10))
		captured := buffer()
		go func() { // DWARF has only the first word of captured
			ticker := time.NewTicker(time.Hour)
			for range ticker.C {
				println(captured[0])
			}
		}()
	}
}

//go:noinline
func load() *item.Item { return item.New(2 << 20) }

func main() {
	debug.SetGCPercent(-1)
	local := load()
	fill()
	for stacks := make([]byte, 1<<20); bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("[chan receive")) < 3*64; {
		time.Sleep(time.Millisecond)
	}
	sink = strings.Repeat("x", 512<<10) // a new height, in case a stall was taken for rest
	for range 200 {                     // in steps, so that a machine that stalls cannot skip it
		time.Sleep(5 * time.Millisecond)
	}
	fmt.Println(len(local.Data))
}
