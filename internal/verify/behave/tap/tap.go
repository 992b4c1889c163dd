// Package tap is what instrumented code calls. Its source is added to the user's
// module. It imports nothing, so that any package can import it.
//
//nolint:gochecknoglobals // instrumented code has no other way to them
package tap

// Hits counts how often each instrumented place has run.
var Hits [1 << 18]uint32

// Hit counts a changed line or a part of a condition, and returns 0.
func Hit(counter int) int {
	Hits[counter]++
	if First != nil && Hits[counter] == 1 {
		First(counter)
	}
	return 0
}

// First hears of the first Hit of each counter, as nothing can be read once a program has ended.
var First func(counter int)

// Fence is called, if it is set, at the start of each function that has a way out of the process.
var Fence func()

// Watched says, by the counter at a function's entry, that its calls go to Enter.
var Watched [len(Hits)]bool

// Leave is given the results of a call.
type Leave func(results ...any)

// Enter is given the receiver and arguments of a call.
var Enter func(counter int, args ...any) Leave

// What the package under study declares, by the Go expression for it.
var (
	Funcs = map[string]any{}
	Vars  = map[string]any{} // pointers to them
	Types = map[string]any{} // nil pointers to them
)

// Gaps is how many counters a comparison has: one for equal operands, and then one
// for each size of the gap between them, on either side. They lead the search to a boundary.
const Gaps = 15

// Ints stands in for a comparison, whose counters begin at first. Its result compares with 0 as a does with b.
func Ints(first int, a, b int64) int { return Uints(first, uint64(a)^1<<63, uint64(b)^1<<63) }

// Uints is like Ints.
func Uints(first int, a, b uint64) int {
	switch {
	case a < b:
		Hits[first+size(b-a)] = 1
		return -1
	case a > b:
		Hits[first+Gaps/2+size(a-b)] = 1
		return 1
	}
	Hits[first] = 1
	return 0
}

// size is from 1 to Gaps/2.
func size(gap uint64) int {
	n := 1
	for _, limit := range [...]uint64{1, 2, 4, 16, 256, 1 << 16} {
		if gap > limit {
			n++
		}
	}
	return n
}

// Floats is like Ints.
func Floats(first int, a, b float64) float64 {
	const most = 1 << 20
	switch {
	case a < b:
		return float64(Uints(first, 0, 1+uint64(min(b-a, most))))
	case a > b:
		return float64(Uints(first, 1+uint64(min(a-b, most)), 0))
	case a == b:
		return float64(Uints(first, 0, 0))
	}
	return a + b // NaN
}

// Strings is like Ints. The gap is what is left of them after the beginning that they share.
func Strings(first int, a, b string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	gap := uint64(max(len(a), len(b)) - shared)
	if a < b {
		return Uints(first, 0, gap)
	}
	return Uints(first, gap, 0)
}
