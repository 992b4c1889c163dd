// Subject keeps as many objects as its argument says, of 100 bytes on average, until its input ends.
// They are in a map, a list, a tree and interfaces, and some are shared. It prints the size of its live heap.
package main

import (
	"container/list"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
)

type session struct {
	name    string
	payload []byte
	peer    *session
	account *account
	extra   any
	element *list.Element
	counts  [8]int64
}

type account struct {
	left, right *account
	id          int
	balance     [8]int64
}

type store struct {
	sessions map[string]*session
	recent   *list.List
	accounts *account
}

func (s *store) account(id int) *account {
	at := &s.accounts
	for *at != nil {
		if id < (*at).id {
			at = &(*at).left
		} else {
			at = &(*at).right
		}
	}
	*at = &account{id: id}
	return *at
}

//go:noinline
func fill(objects int) *store {
	const objectsEach = 6
	random := rand.New(rand.NewPCG(1, 2))
	s := &store{sessions: map[string]*session{}, recent: list.New()}
	all := make([]*session, objects/objectsEach)
	for i := range all {
		one := &session{
			name: fmt.Sprintf("session-%016d", i), payload: make([]byte, 192),
			extra: [4]int{i}, account: s.account(random.Int()),
		}
		one.element, one.peer = s.recent.PushBack(one), all[random.IntN(i+1)]
		all[i], s.sessions[one.name] = one, one
		one.counts[0] = one.account.balance[0]
	}
	return s
}

func main() {
	objects, _ := strconv.Atoi(os.Args[1])
	s := fill(objects)
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	fmt.Println(live[0].Value.Uint64())
	_, _ = io.Copy(io.Discard, os.Stdin)
	runtime.KeepAlive(s)
}
