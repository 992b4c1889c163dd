package contention

import (
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ChannelBottleneck returns the rule channel-bottleneck.
func ChannelBottleneck() rule.Rule {
	return rule.Rule{
		Name:    "channel-bottleneck",
		Family:  rule.Contention,
		Summary: "Items go through a channel one at a time, and the channel sets the pace",
		Doc: `A send takes a lock, and often parks one goroutine and wakes another. For small items that costs more than the work. The
rule adds up both ends of a channel. It speaks if they take 5% of the CPU, or if senders wait for room. A receiver that
waits may simply have nothing to do.

	batches <- items[start:end]

A batch or a buffer delays each item, and what it holds is lost in a crash. If the receiver is the slow part, a buffer
only moves the queue: add receivers.`,
		Find: func(p *rule.Pass) {
			for n := range rule.Each[ast.Node](p) {
				channel, sends := channelOf(p, n)
				if channel == nil {
					continue
				}
				inChannel := rule.Directly("runtime.chansend", "runtime.chanrecv", "runtime.select")
				switching := rule.Under("runtime.goready", "runtime.gopark", "runtime.send", "runtime.recv", "runtime.acquireSudog")
				operation := n
				if choice := facts.Enclosing[*ast.SelectStmt](p.Program, n); choice != nil && facts.Is[*ast.CommClause](p.Parent(p.Stmt(n))) &&
					p.Parent(p.Stmt(n)).(*ast.CommClause).Comm == p.Stmt(n) {
					operation = choice
				}
				claims := []rule.Claim{p.Claim(n, inChannel), p.Claim(operation, inChannel),
					p.Claim(operation, inChannel.And(switching)).As("switching")}
				name := p.Show(channel)
				hasItems := p.Size(facts.Element(p.TypeOf(channel))) > 0 // a semaphore has none
				p.Report(rule.Match{
					Node: n, Group: identity(p, channel), Claims: claims,
					Judge: func(m rule.Measured) (rule.Words, bool) {
						if m.CPU >= 0.025 && m.Wait == 0 && m.Parts["switching"].CPU == 0 {
							return rule.Words{Why: "Each item in " + name + " costs a lock, and no goroutine was seen to wait.",
								Advice: "If only one goroutine uses it, a slice is a faster queue. Otherwise send slices of items."}, hasItems
						}
						if m.CPU >= 0.025 {
							return rule.Words{Why: "Items go through " + name + " one at a time, and each costs a lock and often a switch of goroutines.",
								Advice: "Send slices of items, or call the work directly. A buffer saves switches but not the lock. A batch delays its first item."}, true
						}
						return rule.Words{Why: "Senders wait for room in " + name + ", so its receivers set the pace.",
							Advice: "Add receivers or make them faster. A larger buffer helps only with bursts, and what it holds is lost in a crash."}, sends && m.Wait > 0
					},
				}, n)
			}
		},
	}
}

// identity is the same for both ends of a channel: where it is made, or else what holds it.
func identity(p *rule.Pass, channel ast.Expr) any {
	for _, origin := range p.Origins(channel) {
		if p.IsBuiltin(origin, "make") {
			return origin
		}
	}
	return p.Object(channel)
}

// channelOf returns the channel that n sends to or receives from, or nil.
func channelOf(p *rule.Pass, n ast.Node) (channel ast.Expr, sends bool) {
	switch n := n.(type) {
	case *ast.SendStmt:
		channel, sends = n.Chan, true
	case *ast.RangeStmt:
		channel = n.X
	case *ast.UnaryExpr:
		if n.Op == token.ARROW && !p.Calls(n.X, "context.*", "time.*") && !isOfTimer(p, n.X) {
			channel = n.X
		}
	}
	if channel == nil || !facts.Is[*types.Chan](facts.Core(p.TypeOf(channel))) {
		return nil, false
	}
	return channel, sends
}

func isOfTimer(p *rule.Pass, channel ast.Expr) bool {
	return p.Var(channel) != nil && p.Var(channel).Pkg().Path() == "time"
}
