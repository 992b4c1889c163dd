package main

import (
	"net"
	"time"
)

const queuedPackets = 1024

// sender sends each Write as one packet, from a goroutine of its own. Even a
// UDP socket can block, and a request must never wait for StatsD.
type sender struct {
	conn  net.Conn
	queue chan []byte // nil ends the goroutine
	done  chan struct{}
}

func newSender(conn net.Conn) *sender {
	s := &sender{conn: conn, queue: make(chan []byte, queuedPackets), done: make(chan struct{})}
	go s.run()
	return s
}

func (s *sender) run() {
	defer close(s.done)
	for packet := <-s.queue; packet != nil; packet = <-s.queue {
		_, _ = s.conn.Write(packet) // StatsD may be down, and may come back.
	}
}

// Write queues a copy of metric, or drops it if the queue is full.
func (s *sender) Write(metric []byte) (int, error) {
	select {
	case s.queue <- append([]byte{}, metric...):
	default:
	}
	return len(metric), nil
}

// Close spends up to a second on what is queued, and closes the connection.
func (s *sender) Close() error {
	_ = s.conn.SetWriteDeadline(time.Now().Add(time.Second)) // If this fails, so do the writes.
	s.queue <- nil
	<-s.done
	return s.conn.Close()
}
