package waiting

import (
	"fmt"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/measure/trace"
)

// A Wait is what a trace says of one way in which requests, or a program, spend time at a line.
type Wait struct {
	State     trace.State
	Client    string  // "SQL", "HTTP", "gRPC", or another word or none
	Calls     float64 // one after another, in a request that makes any
	Reach     float64 // the share of the requests that have it
	Count     float64 // of those requests
	Behind    trace.State
	InLibrary bool // that is where the lock is
	// Retries says that the function both sleeps and makes calls again and again.
	Retries bool
	// Busy is the share of the processors' time for which goroutines ran.
	Busy float64
}

// IsSerial reports whether SerialCalls applies.
func (w Wait) IsSerial() bool {
	return w.State == trace.Network && w.Calls >= 2.5 && !w.Retries && w.Client != "reply"
}

// IsHeldOverIO reports whether LockHeldOverIO applies.
func (w Wait) IsHeldOverIO() bool { return w.State == trace.Lock && w.Behind >= trace.Syscall }

// Judge returns the rule that applies, if any, and what to say beyond the measurement.
func (w Wait) Judge() (name string, words rule.Words) {
	switch {
	case w.State == trace.Pool:
		return PoolExhausted, rule.Words{Why: "Every place is taken.", Advice: w.poolAdvice()}
	case w.IsHeldOverIO() && w.InLibrary:
		return LockHeldOverIO, rule.Words{Advice: "The lock is inside what this line calls, so its callers take " +
			"turns. Call it less often, give it a buffer, or have several of it."}
	case w.IsHeldOverIO():
		return LockHeldOverIO, rule.Words{Advice: "Do the slow part before taking the lock, and hold it only to " +
			"store the result. To refresh a value, let one goroutine fetch it while the others use the old one."}
	case w.IsSerial():
		return SerialCalls, rule.Words{Advice: w.serialAdvice()}
	case w.State == trace.Connect && w.Reach*w.Calls >= 0.2 && w.Count*w.Calls >= 10:
		return NewConnection, rule.Words{Why: "Connections are not reused.", Advice: w.connectionAdvice()}
	case w.State == trace.Runnable:
		return ProcessorsFull, w.processorWords()
	case w.State == trace.Assist:
		return GCAssist, rule.Words{
			Why: "A goroutine that allocates during a collection must help with it, and this line is made to most.",
			Advice: "Allocate fewer bytes here. If memory is to spare, GOGC=400 with a GOMEMLIMIT makes collections " +
				"a quarter as frequent.",
		}
	case w.State == trace.Sleep && w.Retries:
		return Sleep, rule.Words{
			Why: "It is between the tries of a call.",
			Advice: "Find out why the first try is not enough. Start with a shorter pause, " +
				"and bound all tries by one deadline.",
		}
	case w.State == trace.Sleep:
		return Sleep, rule.Words{Advice: "If it polls, wait on a channel for the event instead. If it backs " +
			"off, limits a rate or runs into a time-out, look at what makes that necessary."}
	case w.State == trace.Network && w.Client != "reply":
		return "", rule.Words{Advice: "The time goes to whatever answers, so look there next."}
	case w.Behind != trace.Unknown:
		return "", rule.Words{Advice: "The wait is as long as that work, for all who are ahead in the queue."}
	}
	return "", rule.Words{}
}

func (w Wait) poolAdvice() string {
	const ifItCan = ", if what is behind it can take more at once."
	switch w.Client {
	case "SQL":
		return "Hold a connection for less time: close rows and end transactions before other work. " +
			"Or raise SetMaxOpenConns and SetMaxIdleConns, if the database can take more at once."
	case "HTTP":
		return "Close each body as soon as it is read, or raise the Transport's MaxConnsPerHost" + ifItCan
	}
	return "Hold a place for less time, or make the pool larger" + ifItCan
}

func (w Wait) serialAdvice() string {
	if w.Client == "SQL" {
		return "Ask for all the rows in one query, with a JOIN or an IN list, or send the statements as one batch."
	}
	return "Ask for all of it in one call. Or, if no call needs the answer to another, make them at the same time, " +
		"as with errgroup: the wait is then that of the slowest."
}

func (w Wait) connectionAdvice() string {
	switch w.Client {
	case "SQL":
		return "Share one sql.DB, and raise SetMaxIdleConns from its default of 2 " +
			"to the number of queries that run at once."
	case "HTTP":
		return "Share one Transport with keep-alives on, read each body to its end and close it, and raise " +
			"MaxIdleConnsPerHost from its default of 2 to the number of calls that run at once."
	}
	return "Make the client or the connection once, and share it or keep it in a pool."
}

func (w Wait) processorWords() rule.Words {
	words := rule.Words{
		Why: fmt.Sprintf("Goroutines kept the processors %s busy.", rule.Percent(w.Busy)),
		Advice: "Use less CPU, starting with this line, or give the program more processors. " +
			"Check GOMAXPROCS and its CPU limit.",
	}
	if w.Busy < 0.7 {
		words.Advice = "The processors are not full all the time, so work comes in bursts, or other processes " +
			"take the machine's CPU. Check its load and the program's CPU limit."
	}
	return words
}
