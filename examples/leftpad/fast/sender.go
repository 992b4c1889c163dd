package main

import (
	"net"
	"sync"
	"time"
)

const (
	packetSize    = 1432 // Fits an Ethernet frame, with room for tunnels' headers.
	queuedPackets = 64
	sendInterval  = 100 * time.Millisecond
)

// sender packs metrics into packets, a line each, and sends them from a
// goroutine of its own. Even a UDP socket can block, and a request must never
// wait for StatsD.
type sender struct {
	conn net.Conn
	// A fixed set of packets goes round, from free through filling to full.
	free, full chan []byte
	stop, done chan struct{}

	mu      sync.Mutex
	filling []byte
}

func newSender(conn net.Conn) *sender {
	s := &sender{
		conn:    conn,
		free:    make(chan []byte, queuedPackets),
		full:    make(chan []byte, queuedPackets),
		stop:    make(chan struct{}),
		done:    make(chan struct{}),
		filling: make([]byte, 0, packetSize),
	}
	for range queuedPackets {
		s.free <- make([]byte, 0, packetSize)
	}
	go s.run()
	return s
}

// Write adds metric to the next packet.
func (s *sender) Write(metric []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.filling)+1+len(metric) > packetSize {
		s.queueLocked()
	}
	if len(s.filling) > 0 {
		s.filling = append(s.filling, '\n')
	}
	s.filling = append(s.filling, metric...)
	return len(metric), nil
}

// queueLocked queues the packet being filled, or drops it if the queue is full.
func (s *sender) queueLocked() {
	if len(s.filling) == 0 {
		return
	}
	select {
	case next := <-s.free:
		s.full <- s.filling // There is room for every packet that free gives out.
		s.filling = next
	default:
		s.filling = s.filling[:0]
	}
}

func (s *sender) run() {
	defer close(s.done)
	ticker := time.NewTicker(sendInterval)
	defer ticker.Stop()
	for {
		select {
		case packet := <-s.full:
			s.send(packet)
		case <-ticker.C:
			s.flush()
		case <-s.stop:
			s.flush()
			return
		}
	}
}

// flush sends the queued packets, and then the one that is partly filled.
func (s *sender) flush() {
	s.sendQueued()
	s.mu.Lock()
	s.queueLocked()
	s.mu.Unlock()
	s.sendQueued()
}

func (s *sender) sendQueued() {
	for range len(s.full) {
		s.send(<-s.full)
	}
}

func (s *sender) send(packet []byte) {
	_, _ = s.conn.Write(packet) // StatsD may be down, and may come back.
	s.free <- packet[:0]
}

// Close spends up to a second on what is queued, and closes the connection.
func (s *sender) Close() error {
	_ = s.conn.SetWriteDeadline(time.Now().Add(time.Second)) // If this fails, so do the writes.
	close(s.stop)
	<-s.done
	return s.conn.Close()
}
