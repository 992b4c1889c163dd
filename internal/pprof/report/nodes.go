// Package report computes pprof's reports from a query.View. Each result is a
// struct; drawing it as text or as a picture is a separate step.
package report

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"path/filepath"
	"strconv"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/intern"
	"example.com/hotpath/internal/profile/query"
)

// A Node is what one row of a report stands for: a function, a line or whatever
// else the granularity asks for. What that does not tell apart is zero.
type Node struct {
	Symbol
	Line, Column int64
	Address      uint64
}

// A Symbol is the part of a Node that comes from its function.
type Symbol struct {
	Name, File string
	// These two tell nameless nodes apart, and others under KeepBinaries.
	Binary    string
	StartLine int64
}

// String returns the node as reports print it.
func (n Node) String() string {
	text := n.Name
	if place := n.place(); text == "" {
		text = place
	} else if place != "" {
		text += " " + place
	}
	if n.Address != 0 {
		return fmt.Sprintf("%016x %s", n.Address, text)
	}
	return text
}

// place returns what there is to say of the node besides its name and address.
func (n Node) place() string {
	switch {
	case n.Line != 0 && n.Column != 0:
		return fmt.Sprintf("%s:%d:%d", n.File, n.Line, n.Column)
	case n.Line != 0:
		return n.File + ":" + strconv.FormatInt(n.Line, 10)
	case n.File != "" || n.Name != "":
		return n.File
	case n.Binary != "":
		return "[" + filepath.Base(n.Binary) + "]"
	}
	return "<unknown>"
}

// A NodeID numbers the nodes of a report from zero.
type NodeID uint32

// A Frame is a node in a stack.
type Frame uint32

// NewFrame returns the frame of a node.
func NewFrame(node NodeID, inlined bool) Frame {
	if inlined {
		return Frame(node<<1 | 1)
	}
	return Frame(node << 1)
}

// Node returns the frame's node.
func (f Frame) Node() NodeID { return NodeID(f >> 1) }

// Inlined reports whether the frame was inlined into its caller.
func (f Frame) Inlined() bool { return f&1 != 0 }

// Nodes sorts the frames of a view into nodes. It does so once for each
// location, which leaves only table look-ups for the millions of frames.
// It is for one goroutine, as it reuses its buffers.
type Nodes struct {
	view    *query.View
	symbols []Symbol
	nodes   []compactNode // nil if each symbol is a node

	// The frames of a location are frames[starts[id]:starts[id+1]].
	starts []uint32
	frames []Frame

	expanded []Frame
}

type compactNode struct {
	symbol       uint32
	line, column int64
	address      uint64
}

// A Detail is something that only some reports tell nodes apart by.
type Detail int

const (
	// KeepBinaries keeps a function of one binary apart from its namesake in another.
	KeepBinaries Detail = 1 << iota
	// KeepPaths leaves file names as they are, where trim_path would cut them.
	KeepPaths
)

// NewNodes finds the nodes of v.
func NewNodes(v *query.View, detail Detail) *Nodes {
	total := 0
	for i := range v.Locations {
		total += max(1, len(v.Locations[i].Lines))
	}
	n := &Nodes{view: v, starts: make([]uint32, 1, len(v.Locations)+1), frames: make([]Frame, 0, total+fewFrames)}
	namer := namer{Nodes: n, detail: detail, seed: maphash.MakeSeed(), latest: make([]namedFunction, len(v.Functions))}

	grain := v.Options.Granularity
	byAddress := grain == query.Addresses
	byLine := byAddress || grain == query.Lines
	byColumn := byAddress || byLine && v.Options.ShowColumns
	n.symbols = make([]Symbol, 0, len(v.Functions)+len(v.Mappings)+1)
	namer.index.Reserve(len(v.Functions))
	var index intern.Index
	if byLine {
		n.nodes = make([]compactNode, 0, total)
		index.Reserve(len(v.Locations))
	}
	add := func(node compactNode, inlined bool) {
		id := node.symbol
		if byLine {
			hash := intern.Hash(node.symbol).With(node.address).With(uint64(node.line)<<20 ^ uint64(node.column))
			var added bool
			if id, added = index.Number(hash, func(id uint32) bool { return n.nodes[id] == node }); added {
				n.nodes = append(n.nodes, node)
			}
		}
		n.frames = append(n.frames, NewFrame(NodeID(id), inlined))
	}
	for i := range v.Locations {
		loc := &v.Locations[i]
		var node compactNode
		if byAddress {
			node.address = loc.Address
		}
		if len(loc.Lines) == 0 {
			node.symbol = namer.number(Symbol{Binary: v.MappedFile(loc)})
			add(node, false)
		}
		for depth, line := range loc.Lines {
			node.symbol = namer.symbol(loc, line.Function)
			if byLine {
				node.line = line.Line
			}
			if byColumn {
				node.column = line.Column
			}
			add(node, depth < len(loc.Lines)-1)
		}
		n.starts = append(n.starts, uint32(len(n.frames)))
	}
	return n
}

// Len returns the number of nodes.
func (n *Nodes) Len() int {
	if n.nodes == nil {
		return len(n.symbols)
	}
	return len(n.nodes)
}

// Node returns the node with that id.
func (n *Nodes) Node(id NodeID) Node {
	if n.nodes == nil {
		return Node{Symbol: n.symbols[id]}
	}
	node := n.nodes[id]
	return Node{n.symbols[node.symbol], node.line, node.column, node.address}
}

// At returns the frames of a location, innermost first. There is at least one.
func (n *Nodes) At(id profile.LocationID) []Frame {
	return n.frames[n.starts[id]:n.starts[id+1]]
}

// Frames returns the stack of a sample with inlined calls spelled out, leaf
// first. The result is valid until the next call.
func (n *Nodes) Frames(sample int) []Frame {
	stack := n.view.Samples.Stored(sample)
	n.expanded = appendFrames(n, appendFrames(n, n.expanded[:0], stack.Narrow), stack.Wide)
	return n.expanded
}

// fewFrames is how many frames nearly all locations stay within.
const fewFrames = 4

// appendFrames copies a few frames too many and takes them back, as inlining cannot be predicted.
func appendFrames[T profile.StackItem](n *Nodes, frames []Frame, stack []T) []Frame {
	for _, id := range stack {
		at := n.At(profile.LocationID(id))
		if len(at) > fewFrames {
			frames = append(frames, at...)
			continue
		}
		few := at[:fewFrames]
		frames = append(frames, few[0], few[1], few[2], few[3])[:len(frames)+len(at)]
	}
	return frames
}

// A namer numbers the symbols of a Nodes.
type namer struct {
	*Nodes
	detail Detail
	index  intern.Index
	seed   maphash.Seed
	latest []namedFunction // by function

	rawFile, cleanFile string // the last file name, which tends to repeat
}

type namedFunction struct {
	known   bool
	mapping profile.MappingID
	symbol  uint32
}

func (n *namer) symbol(loc *profile.Location, id profile.FunctionID) uint32 {
	latest := &n.latest[id]
	if latest.known && latest.mapping == loc.Mapping {
		return latest.symbol
	}
	function := &n.view.Functions[id]
	symbol := Symbol{Name: function.Name}
	switch n.view.Options.Granularity {
	case query.Packages:
		*latest = namedFunction{true, loc.Mapping, n.number(n.packageOf(loc, function))}
		return latest.symbol
	case query.Files:
		symbol = Symbol{File: n.file(function.File)}
	case query.FileFunctions, query.Lines, query.Addresses:
		symbol.File = n.file(function.File)
	}
	if symbol.Name == "" || n.detail&KeepBinaries != 0 {
		symbol.Binary, symbol.StartLine = n.view.MappedFile(loc), function.StartLine
	}
	*latest = namedFunction{true, loc.Mapping, n.number(symbol)}
	return latest.symbol
}

// packageOf falls back on the binary for a name that shows no package.
func (n *namer) packageOf(loc *profile.Location, function *profile.Function) Symbol {
	if pkg := funcname.Package(function.Name, function.File); pkg != "" {
		return Symbol{Name: pkg}
	}
	return Symbol{Binary: n.view.MappedFile(loc)}
}

func (n *namer) file(name string) string {
	if name == n.rawFile {
		return n.cleanFile
	}
	n.rawFile = name
	if n.detail&KeepPaths == 0 {
		name = srcfile.TrimPath(name, n.view.Options.TrimPath, n.view.Options.SourcePath)
	}
	if name != "" {
		name = filepath.Clean(name)
	}
	n.cleanFile = name
	return name
}

func (n *namer) number(symbol Symbol) uint32 {
	hash := intern.Hash(maphash.String(n.seed, symbol.Name)).With(uint64(symbol.StartLine))
	if symbol.File != "" {
		hash = hash.With(maphash.String(n.seed, symbol.File))
	}
	if symbol.Binary != "" {
		hash = hash.With(maphash.String(n.seed, symbol.Binary))
	}
	id, added := n.index.Number(hash, func(id uint32) bool { return n.symbols[id] == symbol })
	if added {
		n.symbols = append(n.symbols, symbol)
	}
	return id
}

// bySize orders numbers from the largest down, whatever their sign.
func bySize(a, b int64) int { return cmp.Compare(abs(b), abs(a)) }

func abs(v int64) int64 { return max(v, -v) }
