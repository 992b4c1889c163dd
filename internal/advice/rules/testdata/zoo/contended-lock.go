package zoo

import (
	"crypto/sha256"
	"sync"
)

type sums struct {
	mu     sync.Mutex
	latest [32]byte
}

func (s *sums) update(data []byte) {
	s.mu.Lock() // want
	defer s.mu.Unlock()
	s.latest = sha256.Sum256(data)
}

type private struct {
	sync.Mutex
	n int
}

func (p *private) add() {
	p.Lock() // want, but not measured
	p.n++
	p.Unlock()
}

func (s *sums) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *sums) updateThroughHelper(data []byte) {
	defer s.lock()() // want
	s.latest = sha256.Sum256(data)
}
