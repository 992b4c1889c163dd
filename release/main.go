// Release builds hotpath's archives and their checksums. Run it in a clone:
//
//	go run ./release [-o FOLDER] [OS/ARCH...]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/atomicfile"
)

func allTargets() []string {
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
}

func main() {
	folder := flag.String("o", "dist", "write the archives and SHA256SUMS to this `folder`")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets()
	}
	if err := release(*folder, targets, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// release prints the path of each file once it is written.
func release(folder string, targets []string, out io.Writer) error {
	for _, name := range targets {
		if !slices.Contains(allTargets(), name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(allTargets(), ", "))
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	save := func(name string, write func(io.Writer) error) error {
		err := atomicfile.Write(filepath.Join(folder, name), write)
		if err == nil {
			fmt.Fprintln(out, filepath.Join(folder, name))
		}
		return err
	}

	var sums strings.Builder
	for _, name := range targets {
		goos, goarch, _ := strings.Cut(name, "/")
		a, err := target{goos, goarch}.archive()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		sum := sha256.New()
		if err := save(a.fileName(), func(w io.Writer) error { return a.write(io.MultiWriter(w, sum)) }); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sum.Sum(nil), a.fileName())
	}
	return save("SHA256SUMS", atomicfile.Bytes([]byte(sums.String())))
}
