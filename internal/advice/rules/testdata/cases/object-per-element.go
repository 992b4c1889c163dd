package cases

import (
	"fmt"
	"sync"
)

type item struct {
	n    int
	next *item
}

func InALoop(n int) (sum int) {
	items := make([]*item, 30*(n+3))
	for i := range items {
		items[i] = new(item)
		items[i].next = &item{n: i, next: items[0]}
	}
	for i, it := range items {
		it.n += i
		items[0].next.n++
		sum += it.n * it.next.n
	}
	return sum
}

type list struct {
	head *item
	size int
}

func (l *list) push(n int) {
	l.head = &item{n: n, next: l.head}
	l.size++
}

func InAReceiver(numbers []int) (all []int) {
	var l list
	for _, n := range numbers {
		l.push(n)
	}
	for it := l.head; it != nil; it = it.next {
		all = append(all, it.n)
	}
	return all
}

type stack struct{ top *item }

func (s *stack) push(n int) { s.top = &item{n: n, next: s.top} }

// Forked would have two stacks hand out one object.
func Forked(n int) (int, int) {
	var a stack
	for i := 0; i < 2; i++ {
		a.push(i)
	}
	b := a
	a.push(n)
	b.push(n + 1)
	return a.top.n, b.top.n
}

type table struct{ rows []*item }

func (t *table) set(i int) { t.rows[i] = &item{n: i} }

func InParallel() int {
	t := &table{rows: make([]*item, 8)}
	var wait sync.WaitGroup
	for i := range t.rows {
		wait.Add(1)
		go func(i int) { defer wait.Done(); t.set(i) }(i)
	}
	wait.Wait()
	for i := range t.rows {
		t.set(i)
	}
	return t.rows[7].n
}

type chain struct{ last *item }

func (c *chain) push(n int) { c.last = &item{n: n, next: c.last} }

func Printed() string {
	c := new(chain)
	text := fmt.Sprint(c)
	for i := 0; i < 2; i++ {
		c.push(i)
	}
	return text
}

type guarded struct {
	sync.Mutex
	n int
}

func MissLocks(n int) int {
	var all []*guarded
	for i := 0; i < n; i++ {
		all = append(all, &guarded{n: i})
	}
	return len(all)
}
