package input

import "io"

// An ahead reads its source on another goroutine, so that one core inflates while another decodes.
// It begins only after the first bytes, as on a small input the second thread costs as much as it saves.
type ahead struct {
	source     io.Reader
	count      int
	full, free chan piece
	current    piece
	unread     []byte
}

type piece struct {
	data []byte
	err  error
}

func (a *ahead) Read(buffer []byte) (int, error) {
	const small = 6 << 20
	if a.count < small {
		n, err := a.source.Read(buffer)
		a.count += n
		return n, err
	}
	if a.full == nil {
		a.start()
	}
	for len(a.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.free <- a.current
		a.current = <-a.full
		a.unread = a.current.data
	}
	n := copy(buffer, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

func (a *ahead) start() {
	const pieces, size = 3, 128 << 10
	a.full, a.free = make(chan piece, pieces), make(chan piece, pieces)
	for range pieces - 1 { // the other is the current one
		a.free <- piece{}
	}
	go func() {
		defer close(a.full)
		for p := range a.free {
			if p.data == nil {
				p.data = make([]byte, size)
			}
			n := 0
			for more := 0; n < size && p.err == nil; n += more {
				more, p.err = a.source.Read(p.data[n:])
			}
			p.data = p.data[:n]
			a.full <- p
			if p.err != nil {
				return
			}
		}
	}()
}

// stop returns once the source is no longer being read.
func (a *ahead) stop() {
	if a.full != nil {
		close(a.free)
		for range a.full {
		}
	}
}
