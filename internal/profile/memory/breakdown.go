// Package memory says where the memory of a Go process is.
package memory

import (
	"cmp"
	"slices"
)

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

// Divide says where the memory is that the runtime holds. live is the size of the
// reachable objects, which its statistics do not have.
func Divide(s *Stats, live int64) Breakdown {
	live = max(0, min(live, s.HeapAlloc))
	return Breakdown{
		Live:    live,
		Garbage: s.HeapAlloc - live,
		Idle:    max(0, s.HeapSys-s.HeapReleased-s.HeapAlloc), // free spans, and the free slots of the others
		Stacks:  s.StackSys,
		Runtime: max(0, s.Sys-s.HeapSys-s.StackSys),
	}
}

// DivideResident is Divide for the memory that a process has in RAM. The runtime
// also counts pages that were never touched, or are in swap.
func DivideResident(s *Stats, live int64, r *Residence) Breakdown {
	b := Divide(s, live)
	b.RSS = r.total
	if heap, found := r.ofGoHeap(s.HeapSys + s.StackSys); found {
		inHeap := b.fitBesideLive(heap, &b.Garbage, &b.Idle, &b.Stacks)
		b.Idle += heap - inHeap // released, but not yet taken back by the kernel
		fit(r.anonymous-heap, &b.Runtime)
	} else {
		b.fitBesideLive(r.anonymous, &b.Garbage, &b.Idle, &b.Stacks, &b.Runtime)
	}
	b.Outside = b.RSS - b.Total()
	return b
}

// fitBesideLive is fit for the live heap and some other parts. Live objects are the
// likeliest to have been touched, so they are cut only if they alone are too much.
func (b *Breakdown) fitBesideLive(room int64, others ...*int64) (sum int64) {
	if b.Live < room {
		return b.Live + fit(room-b.Live, others...)
	}
	return fit(room, append(others, &b.Live)...)
}

// fit cuts parts down until they fit in room, and returns their sum. It takes from
// the largest, since it is large allocations that go untouched.
func fit(room int64, parts ...*int64) (sum int64) {
	slices.SortStableFunc(parts, func(a, b *int64) int { return cmp.Compare(*a, *b) })
	for i, part := range parts {
		*part = min(*part, max(0, room-sum)/int64(len(parts)-i))
		sum += *part
	}
	return sum
}
