// Fast is a service that answers GET / with its host name, the caller's user
// agent and the time that the handler took.
//
// See ../slow for the same service before profiling.
package main

import (
	"flag"
	"fmt"
	"os"

	"example.com/hotpath/examples/internal/service"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "useragent:", err)
		os.Exit(1)
	}
}

func run() error {
	addr := service.AddrFlag()
	flag.Parse()
	h, err := newHandler()
	if err != nil {
		return err
	}
	return service.Serve(*addr, "GET /{$}", h)
}
