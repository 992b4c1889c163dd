package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// replyTimeout is how long after the end of a load a reply may still come.
const replyTimeout = 10 * time.Second

// load requests target over keep-alive connections for a fixed time, and
// returns the replies a second. Any reply but a 200 is an error.
func load(addr, target string, connections int, duration time.Duration) (float64, error) {
	request := fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: casestudies\r\n\r\n", target, addr)
	var replies atomic.Int64
	var clients sync.WaitGroup
	errs := make([]error, connections)
	start := time.Now()
	for i := range connections {
		clients.Go(func() { errs[i] = repeatRequest(addr, request, start.Add(duration), &replies) })
	}
	clients.Wait()
	return float64(replies.Load()) / time.Since(start).Seconds(), cmp.Or(errs...)
}

// repeatRequest uses a bare connection. An http.Client would take as much of
// the machine as the server does, and hide the difference between two servers.
func repeatRequest(addr string, request []byte, until time.Time, replies *atomic.Int64) error {
	conn, err := net.DialTimeout("tcp", addr, replyTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(until.Add(replyTimeout)); err != nil {
		return err
	}
	reader := bufio.NewReader(conn)
	for {
		if _, err := conn.Write(request); err != nil {
			return err
		}
		if err := readReply(reader); err != nil {
			return err
		}
		replies.Add(1)
		if time.Now().After(until) {
			return nil
		}
	}
}

func readReply(reader *bufio.Reader) error {
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the service answered %q", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
