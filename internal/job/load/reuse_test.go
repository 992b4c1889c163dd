package load

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

const emptyReply = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"

// serveEach gives a handler each whole request, with its number on the connection, until that returns false.
func serveEach(t *testing.T, handle func(conn net.Conn, n int) bool) string {
	return serveRaw(t, func(conn net.Conn) {
		for reader, n := bufio.NewReader(conn), 1; ; n++ {
			r, err := http.ReadRequest(reader)
			if err != nil {
				return
			}
			if _, err := io.Copy(io.Discard, r.Body); err != nil || !handle(conn, n) {
				return
			}
		}
	})
}

func TestAServerThatClosesWithoutSayingSoHasNoErrors(t *testing.T) {
	for name, c := range map[string]struct {
		after int
		leave func(net.Conn)
	}{
		"at once":     {1, func(net.Conn) {}},
		"late":        {1, func(net.Conn) { time.Sleep(20 * time.Millisecond) }},
		"after three": {3, func(net.Conn) {}},
		"lingering": {1, func(conn net.Conn) {
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		}},
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			for _, size := range []struct{ requests, connections, body int }{{200, 10, 4}, {4, 2, 4}, {2, 1, 4}, {30, 2, 4 * smallBody}} {
				if c.after > 1 && size.requests < 30 {
					continue // too few for a trial
				}
				t.Run(fmt.Sprint(name, method, size), func(t *testing.T) {
					t.Parallel()
					var processed atomic.Int64
					p := planFor(t, serveEach(t, func(conn net.Conn, n int) bool {
						processed.Add(1)
						if _, _ = io.WriteString(conn, emptyReply); n == c.after {
							c.leave(conn)
						}
						return n < c.after
					}))
					p.Method, p.Body, p.Requests, p.Connections = method, make([]byte, size.body), int64(size.requests), size.connections
					r := mustRun(t.Context(), t, p)
					if r.Errors != 0 || r.Replies != p.Requests || processed.Load() != p.Requests || warns(r, "silent-close") != (r.Resent > 0) {
						t.Errorf("%d were processed, and the report is %+v", processed.Load(), r)
					}
				})
			}
		}
	}
}

func TestARequestThatTheServerReadAndDroppedIsAnErrorAndGoesOnce(t *testing.T) {
	for _, c := range []struct {
		method string
		nth    int
		resets bool
	}{{"GET", 2, false}, {"GET", 5, false}, {"POST", 2, false}, {"POST", 5, false}, {"PATCH", 2, true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			var processed, dropped atomic.Int64
			p := planFor(t, serveEach(t, func(conn net.Conn, n int) bool {
				if processed.Add(1); n < c.nth {
					_, _ = io.WriteString(conn, emptyReply)
				} else if dropped.Add(1); c.resets {
					_ = conn.(*net.TCPConn).SetLinger(0)
				}
				return n < c.nth
			}))
			p.Method, p.Requests = c.method, 60
			if r := mustRun(t.Context(), t, p); r.Errors == 0 || r.Errors != dropped.Load() || r.Requests != 60 || processed.Load() != 60 || r.Resent != 0 {
				t.Errorf("%d were processed and %d dropped, and the report is %+v", processed.Load(), dropped.Load(), r)
			}
		})
	}
}

func TestAFailureIsNotTakenForASilentClose(t *testing.T) {
	for name, c := range map[string]struct {
		idle   time.Duration
		resets bool
		fails  func(n int64) bool
	}{
		"a short idle time-out": {idle: 150 * time.Millisecond, fails: func(n int64) bool { return n == 7 }},
		"resets":                {resets: true, fails: func(n int64) bool { return n%7 == 0 || n%11 == 0 }},
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			t.Run(name+method, func(t *testing.T) {
				t.Parallel()
				var processed, dropped atomic.Int64
				p := planFor(t, serveEach(t, func(conn net.Conn, _ int) bool {
					if c.fails(processed.Add(1)) {
						if dropped.Add(1); c.resets {
							_ = conn.(*net.TCPConn).SetLinger(0)
						}
						return false
					}
					_, _ = io.WriteString(conn, emptyReply)
					if c.idle > 0 {
						_ = conn.SetReadDeadline(time.Now().Add(c.idle))
					}
					return true
				}))
				p.Method, p.Requests, p.Connections = method, 60, 1
				if r := mustRun(t.Context(), t, p); r.Errors != dropped.Load() || processed.Load() != 60 || r.Resent != 0 {
					t.Errorf("%d were processed and %d dropped, and the report is %+v", processed.Load(), dropped.Load(), r)
				}
			})
		}
	}
}

func TestAServerThatClosesAfterAnyNumberOfRepliesHasNoErrors(t *testing.T) {
	var processed atomic.Int64
	p := planFor(t, serveEach(t, func(conn net.Conn, _ int) bool {
		n := processed.Add(1)
		_, _ = io.WriteString(conn, emptyReply)
		return n%3 != 0 && n%7 != 0
	}))
	p.Requests, p.Connections = 1000, 4
	if r := mustRun(t.Context(), t, p); r.Errors != 0 || processed.Load() != p.Requests {
		t.Errorf("%d were processed, and the report is %+v", processed.Load(), r)
	}
}

func TestTheLatencyOfAnEarlyReplyLacksTheRestOfTheUpload(t *testing.T) {
	const pause = 1500 * time.Millisecond
	for _, status := range []int{http.StatusAccepted, http.StatusRequestEntityTooLarge} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			received := make(chan int64, 1)
			p := planFor(t, serveRaw(t, func(conn net.Conn) {
				if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
					fmt.Fprintf(conn, "HTTP/1.1 %d Early\r\nContent-Length: 0\r\n\r\n", status)
					time.Sleep(pause)
					n, _ := io.Copy(io.Discard, r.Body)
					received <- n
				}
			}))
			p.Method, p.Body, p.Requests = http.MethodPost, make([]byte, 32<<20), 1
			r := mustRun(t.Context(), t, p)
			if isWhole := <-received == 32<<20; r.Statuses[status] != 1 || r.Latency.Max >= pause.Seconds() || isWhole != (status == http.StatusAccepted) {
				t.Errorf("the body is whole: %v; the report is %+v", isWhole, r)
			}
		})
	}
}
