package process

import (
	"fmt"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/funcname"
)

// GoroutinePileup is the name of the rule that Pile applies.
const GoroutinePileup = "goroutine-pileup"

// GoroutinePileupRule returns the rule named GoroutinePileup.
func GoroutinePileupRule() rule.Rule {
	return rule.Rule{
		Name:    GoroutinePileup,
		Family:  rule.Process,
		Summary: "Many goroutines wait at one line",
		Doc: `The rule speaks where a goroutine profile or dump has 100 goroutines or more at one line, and they are a quarter of all.
Each keeps its stack and all that it refers to. It needs no source.

	select {
	case results <- r:
	case <-ctx.Done():
	}

One snapshot cannot tell a leak from a large pool of idle workers. Take another later, and see if the number has grown.`,
	}
}

// A Pile is the goroutines that are at one line.
type Pile struct {
	Count, Share float64
	Call         string // what they wait in, or ""
}

// Judge says what to do about the goroutines, if there are many.
func (p Pile) Judge() (rule.Words, bool) {
	const many, dominant = 100, 0.25
	waiting, advice := WaitIn(p.Call)
	words := rule.Words{
		Why: fmt.Sprintf("%.0f goroutines, %s of all, are at this line%s",
			p.Count, rule.Percent(p.Share), waiting), Advice: advice,
	}
	words.Why += ". Each keeps its stack and all that it refers to."
	words.Advice += " If they are a pool of idle workers, the number will not grow."
	return words, p.Count >= many && p.Share >= dominant
}

// WaitIn returns a clause on what goroutines wait for in a call, if that is known, and how to end the wait.
func WaitIn(call string) (clause, advice string) {
	switch {
	case funcname.HasPrefix(call, "runtime.chansend"):
		return ", and wait to send", "See that something receives on every path, give the channel room for the result, or select on ctx.Done() too."
	case funcname.HasPrefix(call, "runtime.chanrecv", "runtime.select"):
		return ", and wait to receive", "Close the channel when the sender is done, or select on ctx.Done() too."
	case funcname.HasPrefix(call, "sync.(*Mutex)", "sync.(*RWMutex)"):
		return ", and wait for a lock", "Find the goroutine that holds the lock, and what it waits for."
	}
	return "", "Give the wait a deadline or a context, and bound how many may start."
}
