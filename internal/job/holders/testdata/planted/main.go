// Planted has a holder of each kind. Most hold 256 buffers of 16 kB, which is 4 MB.
// It prints the runtime's own figure for its live heap, and doubles carts for each line of input.
package main

import (
	"bufio"
	"container/list"
	"context"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"example.com/planted/item"
	"example.com/planted/shop"
)

const count, size = 256, 16 << 10

type node struct {
	next *node
	data []byte
}

type tree struct {
	left, right *tree
	data        []byte
}

type lru struct {
	order *list.List
	byKey map[int]*list.Element
}

type box[T any] struct{ values []T }

type wide struct {
	items [40]*item.Item
}

type counter struct{ items []*item.Item }

func (c *counter) count() int { return len(c.items) }

type key int

var (
	slice     []*item.Item
	array     [count]*item.Item
	static    = &struct{ items []*item.Item }{}
	keys      = map[*item.Item]bool{}
	small     = map[string][]*item.Item{}
	large     = map[int]wide{}
	queue     = make(chan *item.Item, count)
	flat      = make(chan [size]byte, count)
	boxed     any
	stringer  fmt.Stringer
	closure   func() int
	method    func() int
	syncMap   sync.Map
	pointer   atomic.Pointer[counter]
	value     atomic.Value
	generic   box[*item.Item]
	head      *node
	root      *tree
	cache     = lru{list.New(), map[int]*list.Element{}}
	chain     = context.Background()
	left      []*item.Item
	right     []*item.Item
	prefixes  []string
	headers   [][]byte
	roomy     [][]byte
	hidden    unsafe.Pointer
	reflected any
	borrowed  []*item.Item
	spun      atomic.Int64
	never     = make(chan int)
)

func (c counter) String() string { return "" }

//go:noinline
func items() (list []*item.Item) {
	for range count {
		list = append(list, item.New(size))
	}
	return list
}

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1), make([]byte, size)}
}

//go:noinline
func capture() func() int {
	kept := items()
	return func() int { return len(kept) }
}

//go:noinline
func parked(ready *sync.WaitGroup) {
	buffer := item.New(size)
	escape(buffer)
	ready.Done()
	<-never // parks
	fmt.Println(buffer)
}

//go:noinline
func sender(ready *sync.WaitGroup, nobody chan []*item.Item) {
	nobody <- func() []*item.Item { defer ready.Done(); return items() }()
}

//go:noinline
func finished(ready *sync.WaitGroup) {
	dead := items()
	escape(dead[0])
	ready.Done()
	<-never
}

//go:noinline
func borrower(ready *sync.WaitGroup, loan []*item.Item) {
	ready.Done()
	<-never
	fmt.Println(loan)
}

//go:noinline
func busy(ready *sync.WaitGroup) {
	working := items()
	ready.Done()
	for spin() {
	}
	fmt.Println(working)
}

//go:noinline
func spin() bool {
	for range 1000 {
		spun.Add(1)
	}
	time.Sleep(time.Microsecond)
	return true
}

// locals has variables that do not escape, of which DWARF knows nothing.
//
//go:noinline
func locals(ready *sync.WaitGroup) {
	index, wrapper := map[string]*item.Item{}, &node{}
	for i := range count {
		index[fmt.Sprint("secret-", i)] = item.New(size)
	}
	wrapper.data = make([]byte, count*size)
	ready.Done()
	<-never
	fmt.Println(index["0"], wrapper.data)
}

//go:noinline
func shaped[T any](ready *sync.WaitGroup, values []T) {
	ready.Done()
	<-never
	fmt.Println(values)
}

var sink atomic.Pointer[item.Item]

//go:noinline
func escape(it *item.Item) {
	sink.Store(it)
	sink.Store(nil)
}

//go:noinline
func plant() {
	slice, static.items, small["all"], boxed, generic.values = items(), items(), items(), items(), items()
	copy(array[:], items())
	stringer, closure, method = counter{items()}, capture(), (&counter{items()}).count
	pointer.Store(&counter{items()})
	value.Store(items())
	root, left, borrowed = grow(8), items(), items()
	right = append(right, left...)
	hidden = unsafe.Pointer(&counter{items()})
	made := reflect.New(reflect.ArrayOf(count+1, reflect.TypeFor[*item.Item]()))
	reflected = made.Interface()
	for i := range count {
		shop.Remember(i, item.New(4*size))
		shop.Lend(i, item.New(size))
		keys[item.New(size)] = true
		large[i] = wide{[40]*item.Item{7: item.New(size)}}
		queue <- item.New(size)
		flat <- [size]byte{}
		syncMap.Store(i, item.New(size))
		head = &node{head, make([]byte, size)}
		cache.byKey[i] = cache.order.PushBack(item.New(size))
		chain = context.WithValue(chain, key(i), item.New(size))
		prefixes = append(prefixes, strings.Repeat("x", size)[:8])
		headers = append(headers, make([]byte, size)[8:16:16])
		roomy = append(roomy, make([]byte, 8, size))
		made.Elem().Index(i).Set(reflect.ValueOf(item.New(size)))
	}
}

// isSettled reports whether the goroutines that are to wait do so.
func isSettled() bool {
	stacks := make([]byte, 1<<20)
	text := string(stacks[:runtime.Stack(stacks, true)])
	return strings.Count(text, " [chan receive")+strings.Count(text, " [chan send") == count+5
}

func main() {
	runtime.MemProfileRate = 4096
	plant()
	var ready sync.WaitGroup
	ready.Add(count + 6)
	for range count {
		go parked(&ready)
	}
	go sender(&ready, make(chan []*item.Item))
	go finished(&ready)
	go borrower(&ready, borrowed)
	go busy(&ready)
	go locals(&ready)
	go shaped(&ready, items())
	ready.Wait()
	for !isSettled() {
		time.Sleep(time.Millisecond)
	}
	for carts, input := count, bufio.NewScanner(os.Stdin); ; carts *= 2 {
		runtime.GC()
		runtime.GC()
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		items() // garbage
		fmt.Println(live[0].Value.Uint64())
		if !input.Scan() {
			break
		}
		for i := range carts {
			shop.Remember(carts+i, item.New(4*size))
		}
	}
	// The linker drops what is never read.
	fmt.Println(boxed == nil, stringer, closure(), method(), root == nil, hidden, reflected == nil)
}
