package facts

type node struct {
	op   int
	next interface{ size() int }
}

var operations []func(*node) bool

func init() { operations = append(operations, func(n *node) bool { return viaTable(n) }) }

// ? may recurse: yes
func viaTable(n *node) bool { return operations[n.op](n) }

// ? may recurse: yes
func (n *node) size() int { return 1 + n.next.size() }

// ? may recurse: yes
func ping() { pong() }

func pong() { ping() }

// ? may recurse:
func (n *node) describe(visit func(*node) bool) bool { return n.isLeaf() && visit(&node{}) }

func (n *node) isLeaf() bool { return n.next == nil }
