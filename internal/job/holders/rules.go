package holders

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/stores"
	"example.com/hotpath/internal/measure/heap"
	"example.com/hotpath/internal/sys/unit"
)

// A Finding is a reason why a holder is larger than it need be.
type Finding struct {
	Rule   string `json:"rule"`
	Why    string `json:"why"`
	Advice string `json:"advice"`
}

// An advisor applies the rules, to the largest holders first.
type advisor struct {
	least int64              // bytes that are worth a finding
	told  map[heap.Wait]bool // places at which goroutines are parked
	// growing has the paths that only grow. One may come twice, for what it shares and what it does not.
	growing map[string]bool
}

func size(bytes int64) string   { return unit.Size(float64(bytes)) }
func number(count int64) string { return unit.Number(float64(count)) }

// advise is given the path of the node, and what the source says of it or nil.
func (a advisor) advise(n *Node, holder string, v *stores.Variable) {
	const manyEntries = 10
	add := func(rule, advice, why string, args ...any) {
		n.Findings = append(n.Findings, Finding{rule, fmt.Sprintf(why, args...), advice})
	}
	h := n.held
	if wait, count := a.crowd(n); count > 0 {
		add("parked-goroutines", "If nothing will wake them, give the wait a way out: a context, a deadline or a buffer.",
			"%s goroutines wait in %s at %s:%d. Their stacks take %s more.", number(count), wait.Reason,
			path.Base(wait.File), wait.Line, size(h.Root.StackBytes/h.Root.Goroutines*count))
	}
	if n.Retained < a.least {
		return
	}

	isContainer := h.Kind == heap.Map || h.Kind == heap.Slice
	hasMany := h.Entries >= manyEntries*max(1, h.Values) || h.Entries < 0 && h.Arrays >= 1024*h.Values
	if isContainer && v != nil && v.OnlyGrows && hasMany && !a.growing[holder] {
		a.growing[holder] = true
		add("only-grows", "Bound it, or remove entries when they are done with.",
			"Nothing in the module deletes from it.")
	}
	switch unused := h.Arrays - h.Used; {
	case unused < a.least || unused <= h.Used:
	case h.Pinned >= unused/2:
		add("pinned-array", "Keep a copy, from strings.Clone or slices.Clone.",
			"Parts of %s pin arrays of %s.", size(h.Used), size(h.Arrays))
	case unused > 2*h.Used: // append alone leaves up to half
		add("spare-capacity", "Make them smaller, or keep a copy from slices.Clone; slicing frees nothing.",
			"Lengths of %s pin arrays of %s. The rest is spare capacity.", size(h.Used), size(h.Arrays))
	}
	if h.Full > 0 && 2*h.Full >= h.Values {
		add("full-channel", "Its receivers are too slow or gone. Mend those, or make the buffer smaller.",
			"The channel is full, with %s values.", number(h.Entries))
	}
	if count, isChain := a.contexts(n); isChain {
		add("context-chain", "Derive each from a lasting parent and not from the last one, and call its cancel function.",
			"%s contexts hang on one another in a chain.", number(count))
	} else if count > 0 {
		add("context-chain", "Call the cancel function of each when its work ends.",
			"%s contexts were derived from this one and have not been cancelled.", number(count))
	}
}

// contexts returns how many a node has in a chain, or has as children. That is 0 unless they are many.
func (a advisor) contexts(n *Node) (count int64, isChain bool) {
	const many = 100
	isChildren := func(n *Node) bool {
		return n.held.Decl == heap.Decl{Package: "context", Type: "cancelCtx", Name: "children"}
	}
	isCrowded := func(n *Node) bool {
		return isChildren(n) && n.held.Entries >= many*max(1, n.held.Values) && n.Retained >= a.least
	}
	h := n.held
	if isCrowded(n) {
		return h.Entries, false
	}
	if !strings.Contains(n.Step, ".(*context.") || h.Linked < many*max(1, h.Values-h.Linked) ||
		slices.ContainsFunc(n.Children, isCrowded) {
		return 0, false
	}
	// Children fold into the step of their parent, just as a chain does. In that, each has only one.
	if i := slices.IndexFunc(n.Children, isChildren); i >= 0 {
		if children := n.Children[i].held; 2*children.Entries > 3*children.Values {
			return children.Entries, false
		}
	}
	return h.Values, true
}

// crowd returns where most of the goroutines of a root are parked, and how many. That is 0 unless
// they are many, hold much, and have not been told of.
func (a advisor) crowd(n *Node) (heap.Wait, int64) {
	const many = 10
	root := n.held.Root
	if root == nil || len(root.Parked) == 0 || n.Retained+root.StackBytes < a.least {
		return heap.Wait{}, 0
	}
	wait := slices.MaxFunc(slices.Collect(maps.Keys(root.Parked)), func(a, b heap.Wait) int {
		return cmp.Or(cmp.Compare(root.Parked[a], root.Parked[b]), cmp.Compare(a.Line, b.Line))
	})
	if root.Parked[wait] < many || a.told[wait] {
		return heap.Wait{}, 0
	}
	a.told[wait] = true
	return wait, root.Parked[wait]
}
