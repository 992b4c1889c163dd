package rules

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/code"
)

func hotLogging() Rule {
	return Rule{
		Name:    "hot-logging",
		Summary: "A line is logged on the hot path",
		Doc: `A log line is formatted, and then written with a system call under the logger's lock, so goroutines queue behind it.
The finding says how the cost divides. The rule knows log, log/slog, zap, zerolog, logrus, klog and glog, and your own
wrappers around them.

Drop the line, log it at a level that is off, or log a sample. Arguments are worked out even when the level is off.
If it must stay, give the logger a buffer. That needs a flush on a timer and at exit, and a crash loses the last lines.`,
		find: func(p *pass) {
			for call := range each[*ast.CallExpr](p) {
				if !p.isLogging(call) || p.isLogWrapper(p.Func(call), 2) || !code.Is[*ast.ExprStmt](p.Parent(call)) {
					continue
				}
				locking := under("sync.(*Mutex)", "internal/sync.(*Mutex)")
				p.report(Match{
					Node: call, Group: p.Func(call),
					Claims: []Claim{p.claim(call, anything).deep(), p.claim(call, inSystemCall()).deep().as("writing"), p.claim(call, locking).deep().as("lock")},
					Judge:  judgeLogging,
				}, call)
			}
		},
	}
}

func judgeLogging(m Measured) (Words, bool) {
	words := Words{"A log line is put together each time that this runs.", "Drop the line, log a sample, or test the level before working out its arguments."}
	if writing := m.Parts["writing"].CPU; writing > m.CPU/10 {
		words.Why = "Each log line is formatted and then written with a system call of its own, which takes " + percent(writing/m.CPU) + " of its time."
		words.Advice = "Drop the line, or log it at a level that is off. If it must stay, buffer the log: " +
			"that needs a flush on a timer and at exit, and a crash loses the last lines."
	}
	if waiting := m.Parts["lock"].Wait; waiting >= 0.01 {
		words.Why += " Goroutines queue for the logger's lock, which is " + percent(waiting) + " of all waiting."
	}
	return words, true
}

func (p *pass) isLogging(call *ast.CallExpr) bool {
	return p.callsLogger(call) || p.isLogWrapper(p.Target(call), 2)
}

func (p *pass) callsLogger(call *ast.CallExpr) bool {
	return p.Calls(call, "log.Print*", "log.Output", "log.Logger.Print*", "log.Logger.Output",
		"log/slog.Debug*", "log/slog.Info*", "log/slog.Warn*", "log/slog.Error*", "log/slog.Log", "log/slog.LogAttrs",
		"log/slog.Logger.Debug*", "log/slog.Logger.Info*", "log/slog.Logger.Warn*", "log/slog.Logger.Error*", "log/slog.Logger.Log*",
		"go.uber.org/zap.Logger.*", "go.uber.org/zap.SugaredLogger.*", "github.com/rs/zerolog.Event.*",
		"github.com/sirupsen/logrus.*", "k8s.io/klog*", "github.com/golang/glog.*")
}

// isLogWrapper reports whether a function only passes its message on to a logger.
func (p *pass) isLogWrapper(function ast.Node, depth int) bool {
	const longest = 3
	if function == nil || depth == 0 || len(code.Body(function).List) > longest || p.Signature(function).Results().Len() > 0 {
		return false
	}
	calls, _ := p.Callers(function)
	return len(calls) > 0 && code.Has(function, func(call *ast.CallExpr) bool {
		return (p.callsLogger(call) || p.isLogWrapper(p.Target(call), depth-1)) && (p.Signature(function).Variadic() ||
			slices.ContainsFunc(call.Args[:min(1, len(call.Args))], func(message ast.Expr) bool { return p.Local(message) != nil }) && len(code.Body(function).List) == 1)
	})
}
