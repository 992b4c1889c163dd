package contention

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ContendedLock returns the rule contended-lock.
func ContendedLock() rule.Rule {
	return rule.Rule{
		Name:    "contended-lock",
		Family:  rule.Contention,
		Summary: "Goroutines queue for a lock that is held around slow work",
		Doc: `A block profile blames the line that waits, and a mutex profile the line that unlocks, which with defer is a return.
Neither is the line to change. The rule adds up the waiting for one mutex wherever it is locked, and points at the
section that does the most under it. The finding's share of CPU includes that work, which may have findings of its own.

	sum := sha256.Sum256(data) // before the lock
	c.mu.Lock()
	c.sums[key] = sum
	c.mu.Unlock()

What is read before the lock may be out of date under it, and two goroutines may now do the same work.`,
		Find: func(p *rule.Pass) {
			var sections []section
			for call := range p.EachCall("sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock") {
				sections = append(sections, sectionsFrom(p, call)...)
			}
			locking := rule.Directly("sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).")
			for _, s := range sections {
				if s.isHelper {
					continue
				}
				held := p.Claim(s.lock, rule.OfKind(rule.OnCPU).Unless(rule.Under("sync.(*Mutex).", "sync.(*RWMutex)."))).WithCallees().As("held")
				held.Last, held.Shared = p.Line(s.last.End()), true
				claims := []rule.Claim{held}
				for _, other := range sections {
					if other.mutex == s.mutex {
						claims = append(claims, rule.Claim{Span: other.reach, Test: locking, Part: "lock"},
							rule.Claim{
								Span: other.reach, Test: locking.And(rule.Under("internal/sync.(*Mutex).lockSlow",
									"sync.(*Mutex).lockSlow", "sync.runtime_Semacquire")), Part: "queue",
							})
					}
				}
				// Sleeping and waiting for input show in no profile of ours, so such a section goes first.
				match := rule.Match{Node: s.lock, Claims: claims, Judge: judgeSection(p, s)}
				if s.blocker != nil {
					match.Precedence = -1
				}
				p.Report(match, sectionEnds(p, s)...)
			}
		},
	}
}

// A section is the code that runs under a lock.
type section struct {
	mutex    types.Object
	name     string
	lock     *ast.CallExpr // or the call of a helper that returns with the lock held
	isHelper bool
	isShort  bool // it has no call and no loop
	last     ast.Node
	reach    rule.Span     // to the end of the function, if the unlock is deferred
	blocker  *ast.CallExpr // a call in it that sleeps or waits for input
}

// sectionsFrom returns the section that a call of Lock begins. If its function
// returns with the lock held, those of the callers follow.
func sectionsFrom(p *rule.Pass, lock *ast.CallExpr) []section {
	if p.Receiver(lock) == nil {
		return nil
	}
	own, ok := sectionAfter(p, lock, section{mutex: mutexOf(p, lock), name: p.Show(p.Receiver(lock))})
	if !ok {
		return nil
	}
	own.isHelper = !facts.Has(p.Func(lock), func(call *ast.CallExpr) bool {
		return unlocks(p, call) && p.Func(call) == p.Func(lock) || p.IsDelayed(call)
	})
	sections := []section{own}
	calls, _ := p.Callers(p.Func(lock))
	for _, call := range calls {
		if s, ok := sectionAfter(p, call, section{mutex: own.mutex, name: own.name}); ok && own.isHelper {
			sections = append(sections, s)
		}
	}
	sections[0].isHelper = len(sections) > 1
	return sections
}

func unlocks(p *rule.Pass, n ast.Node) bool {
	return p.Calls(n, "sync.Mutex.Unlock", "sync.RWMutex.Unlock", "sync.RWMutex.RUnlock")
}

func sectionAfter(p *rule.Pass, lock *ast.CallExpr, s section) (_ section, ok bool) {
	list, start := p.Siblings(p.Stmt(lock))
	if start < 0 {
		return s, false
	}
	s.lock, s.last, s.isShort = lock, list[len(list)-1], true
	s.reach = p.Between(lock.Pos(), p.Func(lock).End())
	for _, next := range list[start+1:] {
		if call, ok := next.(*ast.ExprStmt); ok && unlocks(p, call.X) && mutexOf(p, facts.AsCall(call.X)) == s.mutex {
			s.last, s.reach = next, p.Between(lock.Pos(), next.End())
			break
		}
		s.isShort = s.isShort &&
			!facts.Has(next, func(n ast.Node) bool { return facts.Body(n) != nil || p.Callee(n) != nil && !unlocks(p, n) })
		for call := range facts.All[*ast.CallExpr](next) {
			if s.blocker == nil && mayBlock(p, call, 3) {
				s.blocker = call
			}
		}
	}
	return s, true
}

// mutexOf returns the field or variable that a call locks or unlocks.
func mutexOf(p *rule.Pass, call *ast.CallExpr) types.Object {
	receiver := p.Receiver(call)
	if receiver == nil {
		return nil
	}
	if named, ok := types.Unalias(facts.Deref(p.TypeOf(receiver))).(*types.Named); ok && named.Obj().Pkg().Path() != "sync" {
		return named.Obj() // it is embedded
	}
	if index, ok := receiver.(*ast.IndexExpr); ok {
		receiver = index.X
	}
	return p.Object(receiver)
}

func mayBlock(p *rule.Pass, call *ast.CallExpr, depth int) bool {
	if p.Calls(call, "time.Sleep", "os.File.*", "os.ReadFile", "os.WriteFile", "os.Open*",
		"net.*", "net/http.Client.*", "net/http.Get", "net/http.Post*", "database/sql.*", "os/exec.*") {
		return true
	}
	return depth > 0 && p.Target(call) != nil && facts.Has(p.Target(call), func(inner *ast.CallExpr) bool {
		return mayBlock(p, inner, depth-1)
	})
}

// sectionEnds returns the section, or as much of its start as a finding can show.
func sectionEnds(p *rule.Pass, s section) []ast.Node {
	inside := slices.DeleteFunc(slices.Collect(facts.All[ast.Stmt](p.Func(s.lock))), func(stmt ast.Stmt) bool {
		return stmt.Pos() < p.Stmt(s.lock).Pos() || stmt.End() > s.last.End() ||
			p.Line(stmt.End())-p.Line(s.lock.Pos()) >= rule.LongestSpan
	})
	return []ast.Node{s.lock, slices.MaxFunc(inside, func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) })}
}

func judgeSection(p *rule.Pass, s section) func(rule.Measured) (rule.Words, bool) {
	return func(m rule.Measured) (rule.Words, bool) {
		name, held, lock := s.name, m.Parts["held"].CPU, m.Parts["lock"].CPU
		words := rule.Words{
			Why: "Goroutines queue for " + name + ", and the work under it here is " + rule.Percent(held) + " of the CPU.",
			Advice: "Do the slow work before or after the lock, and hold it only to read or store the result. " +
				"What was read may be out of date by then, and two goroutines may do the same work.",
		}
		switch {
		case s.blocker != nil:
			words.Why = "Goroutines queue for " + name + " while this section holds it across " +
				p.Show(s.blocker.Fun) + ", which may sleep or wait."
		case held < 2*lock || s.isShort:
			words.Why = "Goroutines queue for " + name + ". The section is short, so it is taken too often."
			words.Advice = "Take it once for a batch, split the data among several locks, or use sync/atomic for a counter. " +
				"No one lock then gives a consistent view of it all."
		}
		return words, m.Wait > 0 || m.Parts["queue"].CPU >= 0.02
	}
}
