package main

import "strings"

// A workload is one row of the results.
type workload struct {
	name   string
	flags  string
	inputs func() ([]string, error)
	// The targets say how many times less than pprof; 0 sets none.
	cpuTarget, memoryTarget float64

	pprofFlags string // more flags, for pprof alone
	// fromStore says that the first input is a store, for hotpath, and the others are the files that went into it.
	// It has a header of its own, and only the tables are compared.
	fromStore bool
	// differs says that the outputs are not meant to be the same bytes.
	differs bool
	// shellQueries measures a query in the shell, less the cost of starting it.
	shellQueries []string
}

func workloads(l *lab) []workload {
	small := l.generated("small", 1, "-samples=150")
	cpu := l.generated("cpu", 1, "-samples=100000")
	huge := l.generated("huge", 1, "-samples=1000000")
	cpuPair := l.generated("pair", 2, "-samples=100000")
	fleet := l.generated("fleet", 200, "-samples=3000")
	heap, heapPair := l.compilerHeaps("text/template"), l.compilerHeaps("html/template", "text/template")

	list := []workload{
		{name: "`-top`, 150 samples", flags: "-top", inputs: small, cpuTarget: 1, memoryTarget: 1 / 1.5},
		{name: "`-top`, default.pgo", flags: "-top", inputs: l.compilerCPU, cpuTarget: 8},
		{name: "`-top`, 100,000 stacks", flags: "-top", inputs: cpu, cpuTarget: 28, memoryTarget: 4},
		{name: "`-top`, 1,000,000 stacks", flags: "-top", inputs: huge, cpuTarget: 20, memoryTarget: 5},
		{name: "`-top`, heap", flags: "-top -alloc_space", inputs: heap, cpuTarget: 65, memoryTarget: 8},
		{name: "`-top`, heap, pprof tuned", flags: "-top -alloc_space", pprofFlags: "-taghide=bytes -nodefraction=0", differs: true, inputs: heap},
		{name: "`-top`, 200 files", flags: "-top", inputs: fleet, cpuTarget: 22, memoryTarget: 5},
	}
	for _, w := range []struct {
		name, cpuFlags, heapFlags       string
		cpuTarget, heapTarget, inMemory float64
		differs                         bool
	}{
		{"-lines", "-top -lines", "-top -lines", 10, 30, 4, false},
		{"-tree", "-tree", "-tree", 10, 30, 4, false},
		{"-peek", `-peek=codec9.*Write`, `-peek=ssa\.regalloc$`, 10, 30, 4, false},
		{"-list", `-list=codec9.*Write`, `-list=ssa\.regalloc$`, 10, 30, 4, true}, // we find source that pprof does not
		{"-dot", "-dot", "-dot", 15, 30, 4, true},                                 // the legend's last line
		{"-focus", `-top -focus=WriteTable4479`, `-top -focus=ssa\.cse$`, 4, 8, 3, false},
		{"-diff_base", "-top -diff_base", "-top -diff_base", 25, 25, 8, false},
	} {
		cpuInputs, heapInputs := cpu, heap
		if strings.HasSuffix(w.name, "base") {
			cpuInputs, heapInputs = cpuPair, heapPair
		}
		list = append(list,
			workload{name: "`" + w.name + "`, 100,000 stacks", flags: w.cpuFlags, inputs: cpuInputs, cpuTarget: w.cpuTarget, memoryTarget: w.inMemory, differs: w.differs},
			workload{name: "`" + w.name + "`, heap", flags: "-alloc_space " + w.heapFlags, inputs: heapInputs, cpuTarget: w.heapTarget, memoryTarget: w.inMemory, differs: w.differs})
	}
	return append(list,
		workload{name: "a day in a store: CPU, stacks of default.pgo", flags: "-top", inputs: l.day("pgo", l.compilerCPU, "cpu"), fromStore: true, cpuTarget: 20},
		workload{name: "a day in a store: CPU, 100,000 stacks", flags: "-top", inputs: l.day("wide", cpu, "cpu"), fromStore: true, cpuTarget: 20},
		workload{ // pprof adds up what should be subtracted or averaged
			name: "a day in a store: heap, 500 stacks", flags: "-top", inputs: l.day("pgo", l.compilerCPU, "heap"), fromStore: true, cpuTarget: 20, differs: true,
		},
		workload{name: "`-proto`, 200 files", flags: "-proto", inputs: fleet, cpuTarget: 5, memoryTarget: 5, differs: true}, // another deflater
		workload{name: "a further `top` in the shell, 1,000,000 stacks", inputs: huge, cpuTarget: 200, shellQueries: []string{"top", "top -cum", "top20"}},
		workload{name: "the same, each with a new filter", inputs: huge, cpuTarget: 150, shellQueries: []string{"top", "top codec9", "top -query5"}})
}
