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
