// Limits measures how hotpath's time and memory grow with its input, and how
// quickly it refuses a bomb. It makes its own inputs.
//
//	go run ./benchmarks/limits
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
)

func main() {
	log.SetFlags(0)
	only := flag.String("run", "", "measure only the rows that match this `regexp`")
	dir := flag.String("dir", "", "keep the inputs in this `folder`, and reuse those that are there")
	write := flag.String("write", "", "only write the input of this `name` to standard output")
	count := flag.Int("n", 0, "the size of that input")
	flag.Parse()

	var err error
	if *write != "" {
		err = writeInput(os.Stdout, *write, *count)
	} else {
		err = run(*only, *dir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(only, dir string) error {
	selected, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "hotpath-benchmark-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	l, err := newLab(dir, selected)
	if err != nil {
		return err
	}
	if err := l.growth(); err != nil {
		return err
	}
	fmt.Println()
	if err := l.bombs(); err != nil {
		return err
	}
	if l.missed {
		return errors.New("a target was missed")
	}
	return nil
}
