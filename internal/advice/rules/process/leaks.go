package process

import "example.com/hotpath/internal/advice/rule"

// The names of the rules that hotpath watch applies.
const (
	HeapGrowth      = "heap-growth"
	GoroutineGrowth = "goroutine-growth"
)

// HeapGrowthRule returns the rule named HeapGrowth.
func HeapGrowthRule() rule.Rule {
	return rule.Rule{
		Name:    HeapGrowth,
		Family:  rule.Process,
		Summary: "More and more of what a line allocates stays in use",
		Doc: `hotpath watch applies it to a series of heap profiles. It speaks where a line's memory grows steadily, or in steps as a map
or a slice does, and has not stopped. A sawtooth, a cache that has filled and sampling noise do not count.

A heap profile says where memory was allocated, not who holds it. Follow the value from that line to a map, a slice or a queue
that only grows, and bound that or delete from it. A piece of a slice or a string keeps all of it:

	ids = append(ids, body[:8])              // keeps the whole body
	ids = append(ids, bytes.Clone(body[:8])) // keeps 8 bytes

A cache that is still filling looks the same. Watch for longer than it should take to fill.`,
	}
}

// GoroutineGrowthRule returns the rule named GoroutineGrowth.
func GoroutineGrowthRule() rule.Rule {
	return rule.Rule{
		Name:    GoroutineGrowth,
		Family:  rule.Process,
		Summary: "More and more goroutines wait at one line",
		Doc: `hotpath watch applies it to a series of goroutine profiles. It speaks where the number at a line grows steadily and has not
stopped. A pool of workers, a burst and a step in the load do not count.

Each goroutine keeps its stack and all that it refers to. Give every wait a way to end:

	results := make(chan result, 1) // the sender can finish when nobody listens any more`,
	}
}
