package main

import (
	"io"
	"net"
	"net/http"
	"sync/atomic"
)

// A server is net/http with as little to do as can be, so that the client's cost shows.
type server struct {
	http.Server
	url      string
	answered atomic.Int64
}

func startServer() (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{url: "http://" + listener.Addr().String() + "/"}
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.answered.Add(1)
		_, _ = io.WriteString(w, "Hello, world!\n") // a client that has gone has finished its run
	})
	go func() { _ = s.Serve(listener) }() // if it fails, so do the clients
	return s, nil
}
