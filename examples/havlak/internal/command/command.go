// Package command is the command line that both versions of the loop finder share.
package command

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
)

// Tree is a tree of loops whose nesting has been computed.
type Tree interface {
	// Count is the number of loops, without the root.
	Count() int
	// Height is the depth of the deepest loop.
	Height() int
}

// Run parses the flags, calls find with the number of passes to make, and
// prints the result. It writes the profiles that the flags ask for.
func Run(find func(passes int) Tree) (err error) {
	passes := flag.Int("passes", 51, "`number` of times to find the loops")
	cpuPath := flag.String("cpuprofile", "", "write a CPU profile to `file`")
	heapPath := flag.String("memprofile", "", "write a heap profile to `file`")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	}
	if *passes < 1 {
		return fmt.Errorf("-passes is %d, and must be at least 1", *passes)
	}

	if *cpuPath != "" {
		file, createErr := os.Create(*cpuPath)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	tree := find(*passes)
	fmt.Printf("%d loops, nested %d deep\n", tree.Count(), tree.Height())

	if *heapPath != "" {
		err = writeHeapProfile(*heapPath)
		runtime.KeepAlive(tree) // so that the profile shows it in use
	}
	return err
}

func writeHeapProfile(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	runtime.GC() // A heap profile is as of the last collection.
	return errors.Join(pprof.WriteHeapProfile(file), file.Close())
}
