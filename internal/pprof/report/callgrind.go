package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"example.com/hotpath/internal/profile/query"
)

// Callgrind is the whole call graph, instruction by instruction, for viewers of
// Valgrind's callgrind format.
type Callgrind struct {
	*Graph
}

// NewCallgrind makes the graph of v.
func NewCallgrind(v *query.View) Callgrind {
	nodes := newFramer(v, KeepBinaries)
	g := newTable(v, nodes, nodes.Costs())
	g.connect(nil)
	g.chooseUnit(false)
	return Callgrind{g}
}

func newFramer(v *query.View, detail Detail) framer {
	nodes := NewNodes(v, detail)
	if v.Options.CallTree {
		return newCallTree(v, nodes)
	}
	return nodes
}

// Write prints the graph in callgrind's format.
func (c Callgrind) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "positions: instr line\nevents: %s(%s)\n", oneLine(c.View.Type().Name), oneLine(c.View.Options.Unit))
	binaries, files, functions := nameTable{}, nameTable{}, nameTable{}
	calleeNames := c.calleeNames()
	var previous *Vertex
	for _, v := range c.Vertices {
		if previous == nil || v.Binary != previous.Binary || v.File != previous.File || v.Name != previous.Name {
			fmt.Fprintf(out, "\nob=%s\nfl=%s\nfn=%s\n", binaries.refer(v.Binary), files.refer(v.File), functions.refer(v.Name))
		}
		fmt.Fprintf(out, "%s %d %d\n", position(v, previous), v.Line, c.whole(v.Flat.Value()))
		for _, e := range v.Out {
			// A profile does not count calls, hence calls=0.
			fmt.Fprintf(out, "cfl=%s\ncfn=%s\ncalls=0 %s %d\n* * %d\n",
				files.refer(e.Callee.File), functions.refer(calleeNames(e.Callee)),
				position(e.Callee, previous), e.Callee.Line, c.whole(e.Weight.Sum))
		}
		previous = v
	}
	return out.Flush()
}

// calleeNames numbers, as in "f [2/3]", the functions that share a name and a
// file, since a viewer would take them for one. In a call tree, each context of
// a function is one of its own. A callee that is not in the graph has no name.
func (c Callgrind) calleeNames() func(*Vertex) string {
	type identity struct {
		Symbol
		context int32
	}
	tree, _ := c.nodes.(*callTree)
	identify := func(v *Vertex) identity {
		if tree != nil {
			return identity{v.Symbol, tree.branches[v.id].parent}
		}
		return identity{Symbol: v.Symbol}
	}
	numbers, counts := map[identity]int{}, map[[2]string]int{}
	for _, v := range c.Vertices {
		if id, name := identify(v), [2]string{v.File, v.Name}; numbers[id] == 0 {
			counts[name]++
			numbers[id] = counts[name]
		}
	}
	return func(v *Vertex) string {
		if !c.counts(v.Cost) {
			return ""
		}
		if count := counts[[2]string{v.File, v.Name}]; count > 1 {
			return fmt.Sprintf("%s [%d/%d]", v.Name, numbers[identify(v)], count)
		}
		return v.Name
	}
}

// A nameTable spells out each name once, and refers to it by number after that.
type nameTable map[string]int

func (t nameTable) refer(name string) string {
	if name == "" {
		return ""
	}
	if number := t[name]; number != 0 {
		return fmt.Sprintf("(%d)", number)
	}
	t[name] = len(t) + 1
	return fmt.Sprintf("(%d) %s", len(t), oneLine(name))
}

// oneLine keeps a name from starting a record of its own in a format of lines.
func oneLine(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "\n", " "), "\r", " ")
}

// position gives v's address, relative to the previous one where that is shorter.
func position(v, previous *Vertex) string {
	absolute := fmt.Sprintf("%#x", v.Address)
	if previous == nil {
		return absolute
	}
	if v.Address == previous.Address {
		return "*"
	}
	if relative := fmt.Sprintf("%+d", int64(v.Address-previous.Address)); len(relative) < len(absolute) {
		return relative
	}
	return absolute
}
