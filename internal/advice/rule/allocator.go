package rule

import (
	"go/ast"

	"example.com/hotpath/internal/gocode/facts"
)

// An Allocator is a part of a line that can put objects on the heap. A line may
// have several, as in append(all, make([]byte, n)), and a profile names only the line.
type Allocator struct {
	What  string // as a sentence can name it
	Grows bool   // its objects are those that a slice grows into

	Node    ast.Node // nil if only the profile knows of it
	Entries []string // how the names start of the runtime's functions that it may call; the usual one first
	Fit     func(Call) Fit
}

// isPartOf leaves out an append among the arguments of another, which grows another slice.
func (a *Allocator) isPartOf(p *Pass, n ast.Node) bool {
	if a.Node == nil || a.Node == n {
		return true
	}
	areBothAppends := p.IsBuiltin(a.Node, "append") && p.IsBuiltin(n, "append")
	return facts.Within(a.Node, n) && !areBothAppends
}

// A Call is what the profiles say of one instruction that calls the allocator.
type Call struct {
	// Callee is the runtime's function. Only a CPU profile has it.
	Callee string
	// Sizes are those of its objects in a heap profile, in rising order.
	Sizes []int64
	// Usual is the size with the most bytes, if it has so many samples that an
	// earlier step of growth would have some too. It is 0 if garbage is not counted.
	Usual int64
}

// A Fit is how well an allocator agrees with the sizes of a call.
type Fit int

// The degrees of Fit.
const (
	Impossible Fit = iota
	Possible
	Likely // another would hardly make just these sizes
)

// IsRoundedUp reports whether the allocator may hand out size when asked for bytes.
func IsRoundedUp(size float64, bytes int64) bool {
	const tinyBlock = 16
	return float64(bytes)*0.98 <= size && size <= float64(bytes)*1.25+tinyBlock
}
