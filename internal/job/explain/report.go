package explain

import (
	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
)

// A Report is the explanation of a target.
type Report struct {
	Own        []string              `json:"own"` // what was taken for the user's code
	Benchmarks []recording.Benchmark `json:"benchmarks"`
	Summary    Summary               `json:"summary"`
	Changes    []Change              `json:"changes,omitempty"` // if the profile is a difference
	// These come from an execution trace. Unfinished counts the requests of which it has only a part.
	Handlers      []*latency.Group `json:"handlers,omitempty"`
	Unfinished    int              `json:"unfinished_requests,omitempty"`
	CriticalPaths []Path           `json:"critical_paths,omitempty"`

	Remarks  []Remark        `json:"remarks"`
	Findings []Finding       `json:"findings"` // the costliest first
	Warnings notice.Warnings `json:"warnings"`
	// Memory is known only of a service.
	Memory       *memory.Breakdown `json:"memory,omitempty"`
	MemoryIsMean bool              `json:"memory_is_mean,omitempty"` // over a range of a store

	// InFullFlag is the flag that shows more findings in full, if that is not -n.
	InFullFlag string `json:"-"`
	// FixCommand would try the fixable findings. It is "" if fix cannot run the target again.
	FixCommand string `json:"-"`
	// Program is the source that the rules have read, or nil.
	Program *facts.Program `json:"-"`
	// Latency is what was made of the execution trace, or nil.
	Latency *latency.Analysis `json:"-"`
	// Collector is the share of the CPU that goes to collections which the program did not ask for.
	Collector float64 `json:"-"`
	// Allocations are the lines that themselves allocate, in no order, if the rules were not asked for.
	Allocations []attribute.Cost `json:"-"`

	reading  reading
	waitNoun string // what a share of waiting is a share of
	liveHeap string // where it was allocated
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
	Cause finding.Cause `json:"cause"`
	Share float64       `json:"share"`
}

// A Remark is what a rule says of the program as a whole.
type Remark struct {
	Rule   string  `json:"rule"`
	CPU    float64 `json:"cpu"`
	Why    string  `json:"why"`
	Advice string  `json:"advice"`
}

// A Finding is one in a report, with what a rewrite needs.
type Finding struct {
	finding.Finding
	// Matches are the places in the Program that have the shape of the Rule.
	Matches []rule.Match `json:"-"`
	Stakes  []Stake      `json:"-"`

	rewrite *edit.Change // if it is Fixable
	score   float64
	leading finding.Resource // what it ranks by
}

// A Stake is the most that a finding's change could save of one run. Its Share is an average over all of them.
type Stake struct {
	Benchmark    string  // or ""
	Time, Memory float64 // shares
}

func withoutMatches(findings []Finding) (list []finding.Finding) {
	for _, f := range findings {
		list = append(list, f.Finding)
	}
	return list
}

func (r *Report) plainFindings() (list []*finding.Finding) {
	for i := range r.Findings {
		list = append(list, &r.Findings[i].Finding)
	}
	return list
}
