package finding

import "math"

// A Resource is something that a program spends. Whatever is kept for each has ResourceCount
// entries, so a new one needs only a constant here and its field in a Share.
type Resource int

// The resources. Without a CPU profile, a summary is of the first that was spent.
const (
	CPU Resource = iota
	AllocBytes
	AllocObjects
	Wait
	ResourceCount
)

// IsMemory reports whether a heap profile measures the resource.
func (r Resource) IsMemory() bool { return r == AllocBytes || r == AllocObjects }

// A Share is a finding's part, from 0 to 1, of each resource.
type Share struct {
	CPU          float64 `json:"cpu"`
	AllocBytes   float64 `json:"alloc_bytes"`
	AllocObjects float64 `json:"alloc_objects"`
	Wait         float64 `json:"wait"`
	// Latency is the part of the requests' time, or of a critical path. Only a trace has it.
	Latency float64 `json:"latency,omitempty"`
}

// Of returns the field for a resource.
func (s *Share) Of(r Resource) *float64 {
	return [ResourceCount]*float64{CPU: &s.CPU, AllocBytes: &s.AllocBytes, AllocObjects: &s.AllocObjects, Wait: &s.Wait}[r]
}

// Round drops the digits of a share that only the order of additions decides.
func Round(share float64) float64 { return math.Round(share*1e6) / 1e6 }
