// Hotpath finds out why a Go program is slow. "hotpath help" lists its commands.
package main

import (
	"os"

	"example.com/hotpath/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
