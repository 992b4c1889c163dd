package load

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// A rawSocket reads and writes without telling the scheduler, which is safe as
// the calls cannot block. A write takes long enough that the scheduler would
// often move the processor to another thread, for a tenth of the CPU time of a request.
type rawSocket struct {
	net.Conn
	reading, writing transfer
}

// A transfer is one direction of a socket. Its functions are made once, as making one allocates.
type transfer struct {
	await func(attempt func(fd uintptr) bool) error
	try   func(fd uintptr) bool

	buffer []byte
	moved  int
	errno  syscall.Errno
}

// withRawSyscalls returns a socket that does the same with less work.
func withRawSyscalls(socket net.Conn) net.Conn {
	raw, err := socket.(syscall.Conn).SyscallConn()
	if err != nil {
		return socket
	}
	s := &rawSocket{Conn: socket}
	s.reading.prepare(syscall.SYS_READ, raw.Read)
	s.writing.prepare(syscall.SYS_WRITE, raw.Write)
	return s
}

func (t *transfer) prepare(call uintptr, await func(func(uintptr) bool) error) {
	t.await = await
	t.try = func(fd uintptr) bool {
		for {
			moved, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)))
			t.moved, t.errno = int(moved), errno
			if errno != syscall.EINTR {
				return errno != syscall.EAGAIN
			}
		}
	}
}

// move transfers a part of a buffer that is not empty.
func (t *transfer) move(name string, buffer []byte) (int, error) {
	t.buffer = buffer
	if err := t.await(t.try); err != nil {
		return 0, err
	}
	if t.errno != 0 {
		return 0, os.NewSyscallError(name, t.errno)
	}
	return t.moved, nil
}

func (s *rawSocket) Read(buffer []byte) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	n, err := s.reading.move("read", buffer)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (s *rawSocket) Write(buffer []byte) (written int, err error) {
	for written < len(buffer) && err == nil {
		var n int
		n, err = s.writing.move("write", buffer[written:])
		written += n
	}
	return written, err
}
