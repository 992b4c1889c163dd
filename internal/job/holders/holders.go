// Package holders reports what holds the live heap of a process, why, and what has grown.
package holders

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/heap"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// A Report is the holders of one heap, or the change between two.
type Report struct {
	Title    string // whose heap it is
	Time     time.Time
	Top      *Node
	Warnings notice.Warnings

	// These are known only of a heap that was just read.
	Pause         time.Duration
	Typed, Marked int64

	Base *Report // if the sizes are changes
}

// A Node is the objects at the end of a path, and those that they retain.
type Node struct {
	Step     string
	Children []*Node // the largest first
	Retained int64
	Bytes    int64 // without the children
	Objects  int64

	Type        string
	Place       Place   // where a root is declared
	Allocated   []Site  // of Bytes, the largest first
	Stored      []Place // lines that store into it
	Also        []string
	Findings    []Finding
	Count       string // of its entries or the like
	IsContainer bool   // a map, a channel, a list, or a slice of what has pointers

	held *heap.Holder // or nil
}

// A Place is a line of the source.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Site is a line that allocates, and an estimate of its part of a holder.
type Site struct {
	Place
	Function string `json:"function"`
	Bytes    int64  `json:"bytes"`
}

// OfProcess stops a running process for as long as it takes to copy its pointers.
func OfProcess(ctx context.Context, pid int, reporter notice.Reporter) (*Report, error) {
	defer reporter.Progress("reading the binary")()
	p, err := heap.Open(pid)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s, err := p.Snapshot()
	if err != nil {
		return nil, err
	}
	reporter.Doing("following the pointers; the process is running again")
	h, err := s.Analyze(ctx)
	if err != nil {
		return nil, err
	}
	reporter.Doing("reading the source")
	r := newReport(ctx, h, nil)
	r.Title, r.Pause = fmt.Sprintf("%s (pid %d)", h.Program, pid), h.Pause
	return r, nil
}

// OfProgram builds and runs a main package, and reports on its heap near its peak.
func OfProgram(ctx context.Context, t target.Target, reporter notice.Reporter) (*Report, error) {
	defer target.LendBuildCache(ctx, reporter)()
	packages, err := t.Packages(ctx)
	if err != nil {
		return nil, err
	}
	program, err := t.MainPackage(packages, "give a program to run, or the -pid of one that is running")
	if err != nil {
		return nil, err
	}
	run := heap.Run{Args: t.Args, Stdin: t.Stdin, Stdout: t.Stdout, Stderr: t.Stderr, Limit: t.Seconds}
	h, err := heap.AtPeak(ctx, program, run, reporter)
	if err != nil {
		return nil, err
	}
	defer reporter.Progress("reading the source")()
	r := newReport(context.WithoutCancel(ctx), h, &program)
	r.Title = h.Program + " near its peak"
	return r, nil
}

// newReport is given the main package if that was just built.
func newReport(ctx context.Context, h *heap.Heap, built *gotool.Package) *Report {
	r := &Report{Time: h.Time, Typed: h.Typed, Marked: h.Marked}
	source := openSource(ctx, h, built, &r.Warnings)
	source.nameTemporaries(h.Top)
	r.Top = newNode(h.Top)
	a := advisor{least: max(h.Bytes/1000, 256<<10), told: map[heap.Wait]bool{}, growing: map[string]bool{}}
	r.Top.each(func(n *Node, chain []*Node) {
		v := source.join(n, a.least)
		a.advise(n, strings.TrimPrefix(pathOf(chain), heap.SharedStep+" "), v)
	})
	if !h.IsSampled {
		r.Warnings.Add("no-allocation-samples", "the program does not sample allocations, so their lines are not known; "+
			`add import _ "net/http/pprof", and leave runtime.MemProfileRate above 0`)
	}
	if untyped := h.Bytes - h.Typed; untyped > max(h.Bytes/10, 1<<20) {
		r.Warnings.Add("untyped", "%s lie behind a pointer whose type the binary does not tell; "+
			"their sizes are right, but their paths have a ? or a (temporary)", size(untyped))
	}
	return r
}

func newNode(h *heap.Holder) *Node {
	n := &Node{Step: h.Step, Bytes: h.Bytes, Objects: h.Objects, Type: h.Type, Count: count(h), held: h}
	for _, child := range h.Children {
		n.Children = append(n.Children, newNode(child))
	}
	n.sum()
	isList := len(n.Children) > 0 && (h.Kind == heap.Slice || h.Linked > 0)
	n.IsContainer = isList || h.Kind == heap.Map || h.Kind == heap.Channel
	var sampled float64
	for _, bytes := range h.Allocated {
		sampled += bytes
	}
	for line, bytes := range h.Allocated {
		n.Allocated = append(n.Allocated, site(line, int64(float64(h.Bytes)*(bytes/sampled))))
	}
	sortSites(n.Allocated)
	for _, path := range slices.Sorted(maps.Keys(h.Also)) {
		if h.Also[path] >= n.Retained/10 {
			n.Also = append(n.Also, path)
		}
	}
	slices.SortStableFunc(n.Also, func(a, b string) int { return cmp.Compare(h.Also[b], h.Also[a]) })
	return n
}

func site(line symbol.Frame, bytes int64) Site {
	return Site{Place{line.File, line.Line}, line.Function, bytes}
}

func sortSites(sites []Site) {
	slices.SortFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

func count(h *heap.Holder) string {
	var parts []string
	switch {
	case h.Entries == 1:
		parts = append(parts, "1 entry")
	case h.Entries > 1:
		parts = append(parts, number(h.Entries)+" entries")
	}
	switch {
	case h.Linked > 0 && h.Kind == heap.Other:
		parts = append(parts, number(h.Values)+" linked")
	case h.Values > 1 && len(parts) > 0:
		parts[0] += " in " + number(h.Values)
	case h.Values > 1 && h.Kind != heap.String: // short ones share an object
		parts = append(parts, number(h.Values)+" of them")
	}
	if h.Root != nil && h.Root.Goroutines > 1 {
		parts = append(parts, "in "+number(h.Root.Goroutines)+" goroutines")
	} else if h.Root != nil && h.Root.Goroutines == 1 {
		parts = append(parts, "in a goroutine")
	}
	return strings.Join(parts, ", ")
}

// sum adds up the children, drops those that have nothing, and sorts the others.
func (n *Node) sum() {
	n.Children = slices.DeleteFunc(n.Children, func(c *Node) bool { return c.Bytes == 0 && len(c.Children) == 0 })
	slices.SortFunc(n.Children, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(b.Retained, a.Retained), cmp.Compare(a.Step, b.Step))
	})
	n.Retained = n.Bytes
	for _, child := range n.Children {
		n.Retained += child.Retained
	}
}

// each visits the nodes below n, parents first. chain leads from a child of n to the node.
func (n *Node) each(visit func(n *Node, chain []*Node)) {
	var below func(chain []*Node, parent *Node)
	below = func(chain []*Node, parent *Node) {
		for _, child := range parent.Children {
			chain := append(chain, child)
			visit(child, chain)
			below(chain, child)
		}
	}
	below(nil, n)
}

func (n *Node) isShared() bool { return n.Step == heap.SharedStep }

// pathOf joins the steps of a chain. Only what roots share is marked, as the rest is still that root's.
func pathOf(chain []*Node) string {
	var path strings.Builder
	for i, n := range chain {
		if !n.isShared() {
			path.WriteString(n.Step)
		} else if i == 0 {
			path.WriteString(n.Step + " ")
		}
	}
	return strings.TrimSpace(path.String())
}

// rootOf returns the start of a chain, up to its variable.
func rootOf(chain []*Node) []*Node {
	if chain[0].isShared() {
		return chain[:min(2, len(chain))]
	}
	return chain[:1]
}
