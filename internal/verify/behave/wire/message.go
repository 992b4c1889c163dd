package wire

import "time"

// The harness is idle unless the environment has SetupVariable, the path of a
// Setup. PipesVariable has the descriptors for Batches and for the answers.
const (
	SetupVariable = "HOTPATH_SETUP"
	PipesVariable = "HOTPATH_PIPES"
)

// A Setup tells the harness what it cannot see for itself.
type Setup struct {
	Package, Module string
	Scratch         string // a folder
	Counters        int
	Shared          []int // the counters that the other side has too, in the same order
	// Describe asks for the Schema and nothing else.
	Describe bool

	Visible map[string][]string // the fields that a caller can see, by struct; by default the exported ones
	Opaque  map[string]bool     // the types that are of another kind on the other side
	Pinned  map[string]*Step    `json:"-"`
	Blocked map[string]bool     // the methods that must not be called, as "T.M"
	// Package variables to look at after a case: as something that a caller can see, or as private state.
	PublicVars, PrivateVars []string

	// Log, if it is set, is the file for Records. The tests then run as usual.
	Log     string
	Watches map[int]Watch // by the counter at the function's entry
}

// A Watch asks for the calls of a function to be recorded.
type Watch struct {
	Name, Func string // as "T.M", and as in the Schema
	Inner      bool   // also the calls from inside the package
}

// A Batch is answered with an Outcome for each case.
type Batch struct {
	Cases    []Case
	Types    map[string]*Type // that they use, and that the side may have to make
	Limit    time.Duration    // for each step
	Verbose  bool             // fill in the Text and Leaves of facets
	Buffered bool             // answer in few writes; a crash is then put down to too early a case
	Audit    bool             // add facets of the part Changes
	Racing   bool             // make the last call of each case from several goroutines
}

// An Outcome is what a case did. Before any batch comes one that has the Hits of the package's initialisation.
type Outcome struct {
	Facets  []Facet
	Hits    []Hit
	Path    uint64 // a hash of the exact counts of the Shared counters
	Elapsed time.Duration
	Died    string // why the process ended during the case

	Allocated uint64 // by the process so far, in a verbose batch
}

// How a process may have died.
const (
	Hangs   = "does not return"
	Escapes = "comes to a fence"
)

// A Hit is a counter, and in its low bits the logarithm of its count.
type Hit uint32

// NewHit packs a Hit.
func NewHit(counter, magnitude int) Hit { return Hit(counter<<4 | min(magnitude, 15)) }

// Counter returns the number of the counter.
func (h Hit) Counter() int { return int(h >> 4) }

// Magnitude returns the logarithm of the count.
func (h Hit) Magnitude() int { return int(h & 15) }

// A Facet is one thing that was observed.
type Facet struct {
	Key
	Sum    uint64 // a hash of the text; 0 for an error that is nil
	Bag    uint64 // a hash of its bytes in any order, which the order of a map does not change
	Text   string
	Leaves []Leaf
}

// A Key says what a facet is of.
type Key struct {
	Step  int // by position; for what is of no step, the length of the case
	Part  Part
	Index int    // of the result or argument
	Name  string // of the variable or type
}

// A Part is a kind of facet.
type Part uint8

// The parts.
const (
	Skipped  Part = iota
	Panic         // with a value of the code's own
	Fault         // a panic of the runtime's
	Misuse        // a Fault that blames the input: a nil pointer, or a size that cannot be allocated
	Death         // stands for Outcome.Died
	Full          // a writer has failed, after which only errors tell anything
	Result        // other than an error
	Error         // a result
	Argument      // after the call
	Output        // to os.Stdout, or with an Index of 1 to os.Stderr
	Callback      // the calls of a func whose only purpose is its effect
	Final         // a value that the case made, at its end
	Variable      // of the package, at the end
	Later         // a result, if a later step changed it; with a Name, if it shares memory so that one could
	Spare         // an argument, if it was written to beyond its length
	Private       // the private fields of a type's values, or a private variable
	Changes       // a step has changed its arguments in some way; or the whole of a variable
)

// A Leaf is a detail of a facet that a test can check.
type Leaf struct {
	Expr string // Go, with Root for the value
	Want string // as the verb %#v prints it
}

// Root stands for a facet's value in a Leaf.
const Root = "\x00"

// A Record is a call that the tests made, or else has only Hits or a Type.
type Record struct {
	Name  string
	Outer bool // it came from outside the package, so later records may refer to its results
	Steps Case // make its arguments, and then the call; nil if it has been seen before

	// Of a function that is watched inside the package too:
	Before uint64 // a hash of the arguments
	Call   string
	Facets []Facet

	Hits []Hit // that are the first of their counters
	Type *Type // stands in for a type of the tests in the records that follow
}
