// Genprofile writes a large, realistic pprof CPU or heap profile.
//
// It invents a program (a call graph with hub functions, recursion and
// inlining) and samples it with random walks that favour hot call sites and
// branch off earlier stacks. As in profiles from the Go runtime, no two samples
// share both stack and labels, and ids are handed out in order of first use.
// The same flags and Go release always give the same bytes.
//
//	genprofile -o big.pb.gz -kind heap -samples 1000000
package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
)

// options are the command's flags.
type options struct {
	seed, run                         uint64
	samples, functions, depth, labels int
	kind                              string
}

type generator struct {
	options
	rng     *rand.Rand
	funcs   []function
	sites   []site
	pool    [][]int // earlier stacks (sites, root first) to branch from
	strings map[string]int
	locs    map[uint64]int // hash of a chain of inlined sites -> location id
	tables  msg            // encoded strings, functions and locations
	nfuncs  int
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("genprofile: ")
	g := &generator{strings: map[string]int{}, locs: map[uint64]int{}}
	output := flag.String("o", "profile.pb.gz", "output `file`")
	flag.Uint64Var(&g.seed, "seed", 1, "which program to invent")
	flag.Uint64Var(&g.run, "run", 0, "which run of that program to sample")
	flag.IntVar(&g.samples, "samples", 100000, "number of distinct samples")
	flag.IntVar(&g.functions, "functions", 5000, "functions in the call graph (at least 100)")
	flag.IntVar(&g.depth, "depth", 24, "typical stack depth in frames (4 to 512)")
	flag.StringVar(&g.kind, "kind", "cpu", "profile kind: cpu or heap")
	flag.IntVar(&g.labels, "labels", 0, "string labels per sample (0 to 4)")
	flag.Parse()
	if flag.NArg() > 0 || g.kind != "cpu" && g.kind != "heap" || g.samples < 1 ||
		g.functions < 100 || g.depth < 4 || g.depth > 512 || g.labels < 0 || g.labels > 4 {
		flag.Usage()
		os.Exit(2)
	}
	if err := g.generate(*output); err != nil {
		log.Fatal(err)
	}
}

func (g *generator) generate(path string) error {
	g.rng = rand.New(rand.NewPCG(g.seed, 0))
	g.str("") // string 0 must be empty
	g.buildProgram()
	if g.run != 0 {
		g.rng = rand.New(rand.NewPCG(g.seed, g.run))
	}

	f, err := os.Create(path)
	if err != nil {
		return err
	}
	zw, _ := gzip.NewWriterLevel(f, gzip.BestSpeed) // the level the Go runtime uses
	return errors.Join(g.write(bufio.NewWriterSize(zw, 1<<16)), zw.Close(), f.Close())
}
