package explain

import (
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
)

// A Report is the explanation of a target.
type Report struct {
	Own        []string        `json:"own"` // what was taken for the user's code
	Benchmarks []Benchmark     `json:"benchmarks"`
	Summary    Summary         `json:"summary"`
	Changes    []Change        `json:"changes,omitempty"` // if the profile is a difference
	Remarks    []Remark        `json:"remarks"`
	Findings   []Finding       `json:"findings"` // the costliest first
	Warnings   notice.Warnings `json:"warnings"`
	// Memory is known only of a service.
	Memory       *memory.Breakdown `json:"memory,omitempty"`
	MemoryIsMean bool              `json:"memory_is_mean,omitempty"` // over a range of a store

	// InFullFlag is the flag that shows more findings in full, if that is not -n.
	InFullFlag string `json:"-"`
	// Hint returns a last line for the text of a finding, or "". It may be nil.
	Hint func(Finding) string `json:"-"`
	// Program is the source that the rules have read, or nil.
	Program *facts.Program `json:"-"`
	// Allocations is set if the rules were not asked for.
	Allocations []Allocation `json:"-"`

	nouns    [resourceCount]string // what each share is a share of
	liveHeap string                // where it was allocated
}

// A Benchmark is the result of a benchmark while it was profiled.
type Benchmark struct {
	Package     string  `json:"package"`
	Name        string  `json:"name"`
	Iterations  int64   `json:"iterations"`
	NsPerOp     float64 `json:"ns_per_op"`
	BytesPerOp  float64 `json:"bytes_per_op"`
	AllocsPerOp float64 `json:"allocs_per_op"`
}

// A Summary says where the CPU went or, without a CPU profile, what was measured instead.
type Summary struct {
	Of     string       `json:"of"`
	Causes []CauseShare `json:"causes"` // the largest first; they add up to one
	// These parts can be in no finding.
	InTests float64 `json:"in_tests"`
	Outside float64 `json:"outside_own_code"`
	// Idle is the part of the waiting or the wall time that is left out of all shares.
	Idle float64 `json:"idle,omitempty"`
}

// A CauseShare is the part of a resource that has one cause.
type CauseShare struct {
	Cause Cause   `json:"cause"`
	Share float64 `json:"share"`
}

// A Remark is what a rule says of the program as a whole.
type Remark struct {
	Rule   string  `json:"rule"`
	CPU    float64 `json:"cpu"`
	Why    string  `json:"why"`
	Advice string  `json:"advice"`
}

// A Finding is some costly lines that have one reason, and the statement to change.
type Finding struct {
	File     string `json:"file"` // relative to the working folder if it lies below it
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
	Function string `json:"function"`
	Cause    Cause  `json:"cause"`
	Rule     string `json:"rule"`
	Share    Share  `json:"share"`
	// EstimatedCPU is the part of Share.CPU that is background collection, which
	// has no stack and is shared out by bytes allocated.
	EstimatedCPU float64 `json:"estimated_cpu"`
	Why          string  `json:"why"`
	Advice       string  `json:"advice"`

	Lines      []Line   `json:"lines,omitempty"` // where the cost shows
	Path       []Caller `json:"path,omitempty"`  // the nearest first
	PerOp      *PerOp   `json:"per_op,omitempty"`
	MaxSpeedup float64  `json:"max_speedup,omitempty"` // if it cost nothing
	Goroutines int      `json:"goroutines,omitempty"`
	LiveBytes  int64    `json:"live_bytes,omitempty"` // what its lines allocated and is still in use

	// Matches are the places in the Program that have the shape of the Rule.
	Matches []rule.Match `json:"-"`

	reason, evidence string // the two halves of Why
	cost             string // shown in place of the shares, if it is set
	suspects         []int  // lines that may be the cause, and have few samples
	score            float64
	leading          resource      // what it ranks by
	source           *srcfile.File // nil if it was not found, or no longer fits
}

// A Line is one of the lines that a finding adds up.
type Line struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Share Share  `json:"share"`
}

// A Caller is a line that leads to a finding.
type Caller struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// A PerOp is what a finding allocates in one operation of a benchmark.
type PerOp struct {
	Benchmark string  `json:"benchmark"`
	Allocs    float64 `json:"allocs"`
	Bytes     float64 `json:"bytes"`
}

// A Share is a finding's part, from 0 to 1, of each resource.
type Share struct {
	CPU          float64 `json:"cpu"`
	AllocBytes   float64 `json:"alloc_bytes"`
	AllocObjects float64 `json:"alloc_objects"`
	Wait         float64 `json:"wait"`
}
