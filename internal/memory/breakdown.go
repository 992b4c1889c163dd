// Package memory says where the memory of a Go process is.
package memory

// A Breakdown divides the memory of a process, in bytes.
type Breakdown struct {
	Live    int64 `json:"live_heap"`
	Garbage int64 `json:"garbage"`
	Idle    int64 `json:"idle"`
	Stacks  int64 `json:"stacks"`
	Runtime int64 `json:"runtime"`
	// These are zero unless the process is on this machine. The parts then add up to RSS.
	Outside int64 `json:"outside_go"`
	RSS     int64 `json:"rss"`
}

// Total is the sum of the parts.
func (b Breakdown) Total() int64 {
	return b.Live + b.Garbage + b.Idle + b.Stacks + b.Runtime + b.Outside
}
