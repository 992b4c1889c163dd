// Package service is the HTTP plumbing that the example services share, so
// that each of them holds only its lesson.
package service

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

const (
	// Block and mutex profiles stay empty until a rate is set. These rates
	// are low enough to leave on.
	blockSamplePeriod = 100 * time.Microsecond
	mutexSampleOneIn  = 10

	shutdownGrace = 10 * time.Second
)

// AddrFlag defines -addr. Its default is loopback, because /debug/pprof is
// open to whoever can connect.
func AddrFlag() *string {
	return flag.String("addr", "127.0.0.1:8080", "`address` to listen on; port 0 picks a free one")
}

// Serve serves handler at the [http.ServeMux] pattern, and the profiles at
// /debug/pprof/. It prints the address that it got on standard error. On SIGINT
// or SIGTERM it lets the requests in flight finish, and returns.
func Serve(addr, pattern string, handler http.Handler) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.

	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	runtime.SetBlockProfileRate(int(blockSamplePeriod.Nanoseconds()))
	runtime.SetMutexProfileFraction(mutexSampleOneIn)
	fmt.Fprintf(os.Stderr, "listening on http://%s\n", listener.Addr())

	mux := newProfilingMux()
	mux.Handle(pattern, handler)
	return serveUntilDone(ctx, listener, mux)
}

func newProfilingMux() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/cmdline", pprof.Cmdline)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      10 * time.Second, // The pprof handlers extend it by the length of a capture.
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		// A long capture ends with ctx, so it cannot hold up the shutdown.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("shutting down: %w", err), server.Close())
	}
	return nil
}
