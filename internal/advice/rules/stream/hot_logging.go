package stream

import (
	"go/ast"
	"slices"
	"strings"
	"unicode"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
)

// HotLogging returns the rule hot-logging.
func HotLogging() rule.Rule {
	return rule.Rule{
		Name:    "hot-logging",
		Family:  rule.Stream,
		Fix:     rule.ConditionalFix,
		Summary: "A line is logged on the hot path",
		Doc: `A log line is formatted, and then written with a system call under the logger's lock, so goroutines queue behind it.
The finding says how the cost divides. The rule knows log, log/slog, zap, zerolog, logrus, klog and glog, and your own
wrappers around them. It is silent in a logger's own code, which only passes on the lines of others.

Drop the line, log it at a level that is off, or log a sample. Arguments are worked out even when the level is off.
If it must stay, give the logger a buffer. That needs a flush on a timer and at exit, and a crash loses the last lines.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				if !p.IsLogging(call) || rule.IsLogWrapper(p, p.Func(call), 2) ||
					!facts.Is[*ast.ExprStmt](p.Parent(call)) ||
					isLoggersOwn(p, call) {
					continue
				}
				locking := rule.Under("sync.(*Mutex)", "internal/sync.(*Mutex)")
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(batchLog, logLine{call, p.RunsOnce}), Group: p.Func(call),
					Claims: []rule.Claim{
						p.Claim(call, rule.Anything).WithCallees(),
						p.Claim(call, rule.InSystemCall()).WithCallees().As("writing"),
						p.Claim(call, locking).WithCallees().As("lock"),
					},
					Judge: judgeLogging,
				}, call)
			}
		},
	}
}

// isLoggersOwn reports whether a call is part of a logger: it is in a logging library, or
// a function that is named for logging hands on a line and adds no words.
func isLoggersOwn(p *rule.Pass, call *ast.CallExpr) bool {
	libraries := []string{
		"log", "go.uber.org/zap", "github.com/rs/zerolog", "github.com/sirupsen/logrus", "k8s.io/klog",
		"github.com/golang/glog",
	}
	if slices.ContainsFunc(libraries, func(library string) bool {
		return origin.IsWithin(p.File(call).Package.PkgPath, library)
	}) {
		return true
	}
	function, ok := p.TopLevel(call).(*ast.FuncDecl)
	hasWords := facts.Has(call, func(e ast.Expr) bool {
		text, _ := p.String(e)
		return strings.ContainsFunc(strings.NewReplacer("%s", "", "%v", "").Replace(text), unicode.IsLetter)
	})
	return ok && !hasWords && funcname.HasPrefix(strings.ToLower(function.Name.Name),
		"log", "print", "debug", "info", "warn", "error", "trace", "write", "output", "format")
}

func judgeLogging(m rule.Measured) (rule.Words, bool) {
	words := rule.Words{
		Why:    "A log line is put together each time that this runs.",
		Advice: "Drop the line, log a sample, or test the level before working out its arguments.",
	}
	if writing := m.Parts["writing"].CPU; writing > m.CPU/10 {
		words.Why = "Each log line is formatted and then written with a system call of its own, which takes " +
			rule.Percent(writing/m.CPU) + " of its time."
		words.Advice = "Drop the line, or log it at a level that is off. If it must stay, buffer the log: " +
			"that needs a flush on a timer and at exit, and a crash loses the last lines."
	}
	if waiting := m.Parts["lock"].Wait; waiting >= 0.01 {
		words.Why += " Goroutines queue for the logger's lock, which is " + rule.Percent(waiting) + " of all waiting."
	}
	return words, true
}
