// Package flow describes the control-flow graphs that both versions of the
// loop finder take, and the kinds of loop that they report.
package flow

// Graph is a control-flow graph. Its blocks are numbered from 0, the entry.
type Graph struct {
	Blocks int
	Edges  []Edge
}

// Edge is a jump from one block to another.
type Edge struct {
	From, To int32
}

// LoopKind tells how a loop can be entered.
type LoopKind uint8

// The kinds of loop.
const (
	Root        LoopKind = iota // not a loop: the top of the nesting tree
	Self                        // one block that jumps to itself
	Reducible                   // entered only through its header
	Irreducible                 // also entered elsewhere
)
