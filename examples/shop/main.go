// Shop is the service of the guides in docs/guides. It has a slow function, a bad tail and a leak.
package main

import (
	"flag"
	"fmt"
	"os"

	"example.com/hotpath/examples/internal/service"
)

func main() {
	addr := service.AddrFlag()
	flag.Parse()
	if err := service.Serve(*addr, "GET /checkout", &shop{carts: map[int]*cart{}}); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}
