// Slow is the first draft of a service that shows a product from a catalog:
//
//	GET /product?code=AA11
//
// See ../fast for the same service after profiling.
package main

import (
	"flag"
	"fmt"
	"os"

	"example.com/hotpath/examples/internal/service"
	"example.com/hotpath/examples/product/internal/catalog"
)

func main() {
	addr := service.AddrFlag()
	flag.Parse()
	if err := service.Serve(*addr, "GET /product", newHandler(catalog.New())); err != nil {
		fmt.Fprintln(os.Stderr, "product:", err)
		os.Exit(1)
	}
}
