package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"example.com/hotpath/internal/sys/usage"
)

// A server is a program that takes pprof's -http.
type server struct {
	command []string
	profile string
	page    []string // what a browser fetches before the flame graph
	flame   string   // the address of that, up to its filter
}

// session starts the server on loopback, lets use talk to it, and ends it.
func (s server) session(use func(url string, started time.Time) error) (usage.Usage, error) {
	const patience = 10 * time.Minute
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return usage.Usage{}, err
	}
	address := free.Addr().String()
	free.Close()

	ctx, stop := context.WithTimeout(context.Background(), patience)
	defer stop()
	cmd := exec.CommandContext(ctx, s.command[0], slices.Concat(s.command[1:], []string{"-no_browser", "-http=" + address, s.profile})...)
	var used usage.Usage
	ended, started := make(chan struct{}), time.Now()
	go func() {
		used, _ = usage.Run(cmd) // it is always killed
		stop()
		close(ended)
	}()
	if err = awaitPort(ctx, address); err == nil {
		err = use("http://"+address, started)
	}
	stop()
	<-ended
	if err != nil {
		return used, fmt.Errorf("%s: %w", s.command[0], err)
	}
	return used, nil
}

func awaitPort(ctx context.Context, address string) error {
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	return errors.New("it ended before it listened")
}

// fetch reads an answer to its end, and returns its size.
func fetch(url string) (int64, error) {
	response, err := http.Get(url)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	if head, _ := body.Peek(200); response.StatusCode != http.StatusOK || bytes.HasPrefix(head, []byte(`{"error"`)) {
		return 0, fmt.Errorf("%s: %s: %s", url, response.Status, head)
	}
	return io.Copy(io.Discard, body)
}

// open fetches all that it takes to show the first flame graph.
func (s server) open(url string) (total int64, err error) {
	for _, path := range append(slices.Clip(s.page), s.flame) {
		size, err := fetch(url + path)
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total, nil
}
