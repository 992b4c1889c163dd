package rules

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

func contendedLock() Rule {
	return Rule{
		Name:    "contended-lock",
		Summary: "Goroutines queue for a lock that is held around slow work",
		Doc: `A block profile blames the line that waits, and a mutex profile the line that unlocks, which with defer is a return.
Neither is the line to change. The rule adds up the waiting for one mutex wherever it is locked, and points at the
section that does the most under it. The finding's share of CPU includes that work, which may have findings of its own.

	sum := sha256.Sum256(data) // before the lock
	c.mu.Lock()
	c.sums[key] = sum
	c.mu.Unlock()

What is read before the lock may be out of date under it, and two goroutines may now do the same work.`,
		find: func(p *pass) {
			var sections []section
			for call := range p.calls("sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock") {
				if s, ok := p.sectionFrom(call); ok {
					sections = append(sections, s)
				}
			}
			locking := directly("sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).")
			for _, s := range sections {
				held := p.claim(s.lock, ofKind(OnCPU).unless(locking)).deep().as("held")
				held.Last, held.Shared = p.Line(s.last.End()), true
				claims := []Claim{held}
				for _, other := range sections {
					if other.mutex == s.mutex {
						claims = append(claims, Claim{Span: other.reach, Test: locking, Part: "lock"},
							Claim{Span: other.reach, Test: locking.and(under("internal/sync.(*Mutex).lockSlow", "sync.(*Mutex).lockSlow", "sync.runtime_Semacquire")), Part: "queue"})
					}
				}
				// Sleeping and waiting for input show in no profile of ours, so such a section goes first.
				precedence := p.precedence
				if s.blocker != nil {
					p.precedence--
				}
				p.report(Match{Node: s.lock, Claims: claims, Judge: p.judgeSection(s)}, p.sectionEnds(s)...)
				p.precedence = precedence
			}
		},
	}
}

// A section is the code that runs under a lock.
type section struct {
	mutex   types.Object
	lock    *ast.CallExpr
	last    ast.Node
	reach   Span          // to the end of the function, if the unlock is deferred
	blocker *ast.CallExpr // a call in it that sleeps or waits for input
}

func (p *pass) sectionFrom(lock *ast.CallExpr) (s section, ok bool) {
	list, start := p.Siblings(p.Stmt(lock))
	if start < 0 || p.Receiver(lock) == nil {
		return s, false
	}
	s = section{mutex: p.mutexOf(lock), lock: lock, last: list[len(list)-1]}
	s.reach = p.between(lock.Pos(), p.Func(lock).End())
	for _, next := range list[start+1:] {
		if call, ok := next.(*ast.ExprStmt); ok && p.Calls(call.X, "sync.Mutex.Unlock", "sync.RWMutex.Unlock", "sync.RWMutex.RUnlock") && p.mutexOf(code.AsCall(call.X)) == s.mutex {
			s.last, s.reach = next, p.between(lock.Pos(), next.End())
			break
		}
		for call := range code.All[*ast.CallExpr](next) {
			if s.blocker == nil && p.mayBlock(call, 3) {
				s.blocker = call
			}
		}
	}
	return s, true
}

// mutexOf returns the field or variable that a call locks or unlocks.
func (p *pass) mutexOf(call *ast.CallExpr) types.Object {
	receiver := p.Receiver(call)
	if receiver == nil {
		return nil
	}
	if named, ok := types.Unalias(code.Deref(p.TypeOf(receiver))).(*types.Named); ok && named.Obj().Pkg().Path() != "sync" {
		return named.Obj() // it is embedded
	}
	if index, ok := receiver.(*ast.IndexExpr); ok {
		receiver = index.X
	}
	return p.Object(receiver)
}

func (p *pass) mayBlock(call *ast.CallExpr, depth int) bool {
	if p.Calls(call, "time.Sleep", "os.File.*", "os.ReadFile", "os.WriteFile", "os.Open*", "net.*", "net/http.Client.*", "net/http.Get", "net/http.Post*", "database/sql.*", "os/exec.*") {
		return true
	}
	return depth > 0 && p.Target(call) != nil && code.Has(p.Target(call), func(inner *ast.CallExpr) bool { return p.mayBlock(inner, depth-1) })
}

// sectionEnds returns the section, or as much of its start as a finding can show.
func (p *pass) sectionEnds(s section) []ast.Node {
	inside := slices.DeleteFunc(slices.Collect(code.All[ast.Stmt](p.Func(s.lock))), func(stmt ast.Stmt) bool {
		return stmt.Pos() < s.lock.Pos() || stmt.End() > s.last.End() || p.Line(stmt.End())-p.Line(s.lock.Pos()) >= LongestSpan
	})
	return []ast.Node{s.lock, slices.MaxFunc(inside, func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) })}
}

func (p *pass) judgeSection(s section) func(Measured) (Words, bool) {
	return func(m Measured) (Words, bool) {
		name, held, lock := p.show(p.Receiver(s.lock)), m.Parts["held"].CPU, m.Parts["lock"].CPU
		words := Words{
			Why: "Goroutines queue for " + name + ", and the work under it here is " + percent(held) + " of the CPU.",
			Advice: "Do the slow work before or after the lock, and hold it only to read or store the result. " +
				"What was read may be out of date by then, and two goroutines may do the same work.",
		}
		switch {
		case s.blocker != nil:
			words.Why = "Goroutines queue for " + name + " while this section holds it across " + p.show(s.blocker.Fun) + ", which may sleep or wait."
		case held < 2*lock:
			words.Why = "Goroutines queue for " + name + ". The section is short, so it is taken too often."
			words.Advice = "Take it once for a batch, split the data among several locks, or use sync/atomic for a counter. " +
				"No one lock then gives a consistent view of it all."
		}
		return words, m.Wait > 0 || m.Parts["queue"].CPU >= 0.02
	}
}
