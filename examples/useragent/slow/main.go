// Slow is the first draft of a service that answers GET / with its host name,
// the caller's user agent and the time that the handler took.
//
// See ../fast for the same service after profiling.
package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"

	"example.com/hotpath/examples/internal/service"
)

func main() {
	addr := service.AddrFlag()
	flag.Parse()
	if err := service.Serve(*addr, "GET /{$}", http.HandlerFunc(describe)); err != nil {
		fmt.Fprintln(os.Stderr, "useragent:", err)
		os.Exit(1)
	}
}
