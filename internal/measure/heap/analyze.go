package heap

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/profile/symbol"
)

// A Heap says what holds the live objects of a process.
type Heap struct {
	Program string
	Time    time.Time
	Pause   time.Duration

	Top   *Holder // its children are the roots, and what those share
	Bytes int64
	// Typed is the part of Bytes to which every step of the path has a name in the source.
	Typed int64
	// Marked is what the runtime found to be live at its last collection.
	Marked    int64
	IsSampled bool // the runtime samples allocations

	Main     symbol.Call // the program's main function
	Packages []string    // the user's own, by import path
	Tags     string      // that it was built with
}

// Analyze finds the holders, and closes the snapshot.
func (s *Snapshot) Analyze(ctx context.Context) (_ *Heap, err error) {
	defer s.Close()
	defer s.guard(&err)
	d := s.info
	h := &Heap{
		Program: s.name(), Time: s.time, Pause: s.pause,
		Marked:   int64(s.get(0, d.global("runtime.gcController", "heapMarked"))),
		Packages: slices.DeleteFunc(slices.Sorted(maps.Keys(d.packages)), func(pkg string) bool { return !s.isOwn(pkg) }),
	}
	if calls := s.program.Funcs.Calls(d.main - d.bias); len(calls) > 0 {
		h.Main = calls[len(calls)-1]
	}
	for _, setting := range s.program.Funcs.Build.Settings {
		if setting.Key == "-tags" {
			h.Tags = setting.Value
		}
	}
	w := newWalker(s)
	w.walkRoots(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	rate := s.get(0, d.global("runtime.MemProfileRate", ""))
	samples, g := w.samples(float64(rate)), w.finish()
	h.IsSampled = rate > 0
	s.Close()

	reclaim(len(g.vertices))
	sums := summer{graph: g, info: d, dominator: g.dominators()}
	reclaim(len(g.vertices))
	sums.routes = newRoutes(g)
	h.Top = sums.sum()
	for _, sample := range samples {
		holder := sums.holders[sums.holderOf[sample.vertex]]
		if holder.Allocated == nil {
			holder.Allocated = map[symbol.Frame]float64{}
		}
		holder.Allocated[sample.line] += sample.bytes
	}
	isUntyped := make([]bool, len(g.vertices))
	for id, v := range g.vertices {
		isUntyped[id] = isUntyped[v.parent] || g.slots[v.slot].isUntyped
		h.Bytes += int64(v.bytes)
		if !isUntyped[id] {
			h.Typed += int64(v.bytes)
		}
	}
	return h, nil
}

// A sample is a live object that the runtime's heap profile has the stack of.
type sample struct {
	vertex uint32
	line   symbol.Frame
	bytes  float64 // that it stands for
}

func (w *walker) samples(rate float64) (list []sample) {
	d := w.info
	bucketOf, depth := d.field("runtime.specialprofile", "b"), d.field("runtime.bucket", "nstk")
	lines := map[uint64]symbol.Frame{}
	w.specials("Profile", func(record, address uint64) {
		o, found := w.objectAt(address)
		if !found || w.ids[o.firstSlot+o.index] == 0 {
			return
		}
		bucket := w.get(record, bucketOf)
		if _, known := lines[bucket]; !known {
			var calls []symbol.Call
			stack := bucket + d.typeNamed("runtime.bucket").size
			for i := range min(w.get(bucket, depth), 1024) {
				calls = append(calls, w.program.Funcs.Calls(w.word(stack+i*wordSize)-1-d.bias)...)
			}
			lines[bucket] = w.blame(calls)
		}
		size := float64(o.elemSize)
		list = append(list, sample{w.ids[o.firstSlot+o.index], lines[bucket], size / -math.Expm1(-size/rate)})
	})
	return list
}
