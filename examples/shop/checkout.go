package main

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/hotpath/examples/shop/receipt"
)

type shop struct {
	rateLock sync.Mutex
	rate     float64
	fetched  time.Time

	cartLock sync.Mutex
	carts    map[int]*cart
}

type cart struct {
	items []string
	photo []byte
}

func (s *shop) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	c := &cart{items: []string{"tea", "milk", "bread"}}
	c.photo = make([]byte, 16<<10)
	for range c.items {
		time.Sleep(5 * time.Millisecond) // stands for a call to the warehouse
	}
	fmt.Fprintln(w, s.keep(c), receipt.Join(c.items), s.currentRate())
}

func (s *shop) currentRate() float64 {
	s.rateLock.Lock()
	defer s.rateLock.Unlock()
	if time.Since(s.fetched) > 500*time.Millisecond {
		time.Sleep(100 * time.Millisecond) // stands for a call to the bank
		s.rate, s.fetched = 1.08, time.Now()
	}
	return s.rate
}

func (s *shop) keep(c *cart) (number int) {
	s.cartLock.Lock()
	defer s.cartLock.Unlock()
	number = len(s.carts)
	s.carts[number] = c
	return number
}
