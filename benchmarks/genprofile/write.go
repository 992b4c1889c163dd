package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// msg is a protobuf message under construction. The field numbers used below
// are those of github.com/google/pprof/proto/profile.proto.
type msg []byte

func (m msg) varint(v int) msg        { return binary.AppendUvarint(m, uint64(v)) }
func (m msg) int(field, v int) msg    { return m.varint(field << 3).varint(v) }
func (m msg) sub(f int, b []byte) msg { return append(m.varint(f<<3|2).varint(len(b)), b...) }

func (g *generator) str(s string) int {
	id, ok := g.strings[s]
	if !ok {
		id = len(g.strings)
		g.strings[s] = id
		g.tables = g.tables.sub(6, []byte(s))
	}
	return id
}

// location returns the id of a chain of sites (outermost first) in which each
// site but the first is inlined into the one before it.
func (g *generator) location(chain []int) int {
	if id := g.sites[chain[0]].loc; id != 0 && len(chain) == 1 {
		return id
	}
	var h uint64
	for _, s := range chain {
		h = mix(h, s)
	}
	if id, ok := g.locs[h]; ok {
		return id
	}
	id := len(g.locs) + 1
	g.locs[h] = id
	if len(chain) == 1 {
		g.sites[chain[0]].loc = id
	}
	// The address comes from the chain, so it is the same in each run of a program.
	loc := msg{}.int(1, id).int(2, 1).int(3, 0x401000+16*int(h>>40))
	for _, c := range slices.Backward(chain) {
		s := g.sites[c]
		f := &g.funcs[s.fn]
		if f.id == 0 {
			g.nfuncs++
			f.id = g.nfuncs
			m := msg{}.int(1, f.id).int(2, g.str(f.name)).int(3, g.str(f.name)).int(4, g.str(f.file)).int(5, f.line)
			g.tables = g.tables.sub(5, m)
		}
		loc = loc.sub(4, msg{}.int(1, f.id).int(2, s.line))
	}
	g.tables = g.tables.sub(4, loc)
	return id
}

// header encodes the sample types, period, times and the one mapping.
func (g *generator) header() (m msg) {
	vt := func(typ, unit string) msg { return msg{}.int(1, g.str(typ)).int(2, g.str(unit)) }
	if g.kind == "cpu" {
		m = m.sub(1, vt("samples", "count")).sub(1, vt("cpu", "nanoseconds"))
		m = m.sub(11, vt("cpu", "nanoseconds")).int(12, 1e7).int(10, 3600e9)
	} else {
		m = m.sub(1, vt("alloc_objects", "count")).sub(1, vt("alloc_space", "bytes"))
		m = m.sub(1, vt("inuse_objects", "count")).sub(1, vt("inuse_space", "bytes"))
		m = m.sub(11, vt("space", "bytes")).int(12, 512<<10).int(14, g.str("alloc_space"))
	}
	mapping := msg{}.int(1, 1).int(2, 0x400000).int(3, 0x40000000).int(5, g.str("/nonexistent/app"))
	return m.int(9, 1700000000e9).sub(3, mapping.int(7, 1).int(8, 1).int(9, 1).int(10, 1))
}

// write streams the profile to w, which holds on to any write error.
func (g *generator) write(w *bufio.Writer) error {
	w.Write(g.header())
	keys := []string{"endpoint", "tenant", "region", "worker"}[:g.labels]
	seen := make(map[uint64]struct{}, g.samples)
	var stack []int
	var m, tags, tmp, record msg
	for tries := 0; len(seen) < g.samples; tries++ {
		if tries > 100*g.samples {
			return errors.New("too few distinct stacks: raise -functions or -depth")
		}
		stack = g.walk(stack[:0])
		var h uint64
		for _, s := range stack {
			h = mix(h, s)
		}
		size := 8 << (h >> 8 % 4 * (h >> 16 % 4)) // object size is fixed per stack
		tags = tags[:0]
		for i, key := range keys {
			v := g.str(fmt.Sprint(key, "-", g.zipf(64>>i)))
			tags, h = tags.sub(3, tmp[:0].int(1, g.str(key)).int(2, v)), mix(h, v)
		}
		if _, dup := seen[h]; dup {
			continue
		}
		seen[h] = struct{}{}
		g.remember(stack)

		tmp = tmp[:0] // location ids, leaf first
		for i, end := len(stack)-1, len(stack); i >= 0; i-- {
			if i == 0 || !g.funcs[g.sites[stack[i]].fn].inlined || end-i == 4 {
				tmp, end = tmp.varint(g.location(stack[i:end])), i
			}
		}
		m = m[:0].sub(1, tmp)
		n := int(math.Min(1/(1-g.rng.Float64()), 1e4)) // heavy-tailed count
		if g.kind == "cpu" {
			m = m.sub(2, tmp[:0].varint(n).varint(n*1e7))
		} else {
			live := n * (g.rng.IntN(5) / 4) // four stacks in five hold nothing now
			m = m.sub(2, tmp[:0].varint(n).varint(n*size).varint(live).varint(live*size))
			m = m.sub(3, tmp[:0].int(1, g.str("bytes")).int(3, size))
		}
		m = append(m, tags...)
		record = record[:0].sub(2, m)
		w.Write(record)
	}
	w.Write(g.tables)
	return w.Flush()
}
