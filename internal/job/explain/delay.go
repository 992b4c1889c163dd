package explain

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rules/waiting"
	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/sys/unit"
)

// A delay is the parts of all handlers that have one cause. Its own Part is the costliest, and is of group.
type delay struct {
	latency.Part
	group *latency.Group
	at    latency.Place // what to change
	lines []finding.Line

	share, largest float64 // of the time of all requests
	// These are of its group: the seconds of a request on average, and the share of the slowest.
	seconds, slowShare float64
	score              float64
}

const leastDelay = 0.02

// findDelays returns the delays that matter, the costliest first.
func (a *analysis) findDelays(groups []*latency.Group) (delays []*delay) {
	var total, count float64
	for _, g := range groups {
		total, count = total+g.Seconds-g.Pauses+g.Queued*float64(g.Count), count+float64(g.Count)
	}
	byCause := map[latency.Doing]*delay{}
	for _, g := range groups {
		seconds, slow := map[latency.Doing]float64{}, map[latency.Doing]float64{}
		same := map[latency.Doing]latency.Doing{}
		for _, p := range withQueue(g) {
			if slices.ContainsFunc(g.Mean, func(q latency.Part) bool {
				return q.IsPause && q.Place == p.Place && q.State == p.State
			}) {
				continue // a stream waits here, also for its first part
			}
			key, at := a.causeOf(g, p)
			d := byCause[key]
			if d == nil {
				d = new(delay)
				byCause[key], delays = d, append(delays, d)
			}
			share := p.Seconds * float64(g.Count) / total
			if d.share += share; share > d.largest {
				d.Part, d.group, d.at, d.largest = p, g, at, share
			}
			d.addLine(p.Place, share)
			seconds[key], same[p.Doing] = seconds[key]+p.Seconds, key
		}
		for _, p := range g.Slow {
			slow[same[p.Doing]] += p.Share
		}
		// The cause of a tail is small on average. With few requests, the slowest is only chance.
		const enough, realPart, tailWeight = 50, 0.25, 0.5
		weight := tailWeight * max((g.Seconds-g.Pauses)/total, float64(g.Count)/count)
		for key := range seconds {
			d := byCause[key]
			if d.group == g {
				d.seconds, d.slowShare = seconds[key], slow[key]
			}
			if g.Count >= enough && slow[key] >= realPart && d.State > trace.Paused && d.State != trace.Connect {
				d.score = max(d.score, weight*slow[key])
			}
		}
	}
	for _, d := range delays {
		d.score = max(d.score, d.share)
		if d.State == trace.Runnable && a.busyShare() < 0.5 {
			d.score /= 2 // the program has little say in it
		}
	}
	delays = slices.DeleteFunc(delays, a.isNegligible)
	slices.SortStableFunc(delays, func(a, b *delay) int { return cmp.Compare(b.score, a.score) })
	return delays
}

// withQueue returns a group's parts, and the wait for a processor before its requests begin.
func withQueue(g *latency.Group) []latency.Part {
	queue := latency.Doing{State: trace.Runnable, Cause: finding.Scheduler, What: "waits for a processor"}
	return append(slices.Clip(g.Mean), latency.Part{Doing: queue, Seconds: g.Queued})
}

func (a *analysis) isNegligible(d *delay) bool {
	switch d.State {
	case trace.Unknown, trace.Paused:
		return true
	case trace.Running: // a CPU profile knows better
		return a.Nouns[finding.CPU] != "" || d.share < 2*leastDelay || d.at == d.group.Place
	case trace.Runnable:
		return d.share < 0.1 || d.at.File == ""
	case trace.Assist:
		return d.share < 0.05 || d.at.File == ""
	}
	return d.score < leastDelay || d.at.File == ""
}

// causeOf returns what the parts of one delay have in common, and the line to change.
func (a *analysis) causeOf(g *latency.Group, p latency.Part) (key latency.Doing, at latency.Place) {
	key, at = latency.Doing{State: p.State, Place: p.Place}, p.Place
	switch w := a.waitOf(g, p); {
	case p.State == trace.Runnable:
		key.Place, at = latency.Place{}, cmp.Or(a.Latency.Hottest, g.Place)
	case p.State == trace.Assist:
		key.Place = latency.Place{}
	case p.State == trace.Pool && p.Client != "":
		key.Place, key.Client = latency.Place{}, p.Client
	case w.IsHeldOverIO() && p.Behind.File != "":
		key.Place, at = p.Behind.Place, p.Behind.Place
	case w.IsSerial():
		at = a.Latency.LoopOf(p)
	}
	return key, at
}

func (a *analysis) waitOf(g *latency.Group, p latency.Part) waiting.Wait {
	w := waiting.Wait{
		State: p.State, Client: string(p.Client), Calls: p.Calls, Reach: p.Reach, Count: p.Reach * float64(g.Count),
		InLibrary: a.Latency.InLibrary(p), Busy: a.busyShare(),
	}
	if p.Behind != nil {
		w.Behind = p.Behind.State
	}
	inFunction := func(state trace.State) bool {
		return slices.ContainsFunc(g.Mean, func(other latency.Part) bool {
			return other.State == state && (state == trace.Sleep || other.Calls > 1) &&
				a.Latency.LoopOf(other).Function == a.Latency.LoopOf(p).Function
		})
	}
	w.Retries = (p.State == trace.Sleep || p.State == trace.Network) && g.Kind < trace.Main &&
		inFunction(trace.Sleep) && inFunction(trace.Network)
	return w
}

func (d *delay) addLine(at latency.Place, share float64) {
	i := slices.IndexFunc(d.lines, func(l finding.Line) bool { return l.File == at.File && l.Line == at.Line })
	if i < 0 && at.File != "" {
		i, d.lines = len(d.lines), append(d.lines, finding.Line{File: at.File, Line: at.Line})
	}
	if i >= 0 {
		d.lines[i].Share.Latency = finding.Round(d.lines[i].Share.Latency + share)
	}
}

func (a *analysis) delayFinding(d *delay) Finding {
	w := a.waitOf(d.group, d.Part)
	name, words := w.Judge()
	f := Finding{Finding: a.StatementAt(d.at.Node()).Finding(d.Cause), leading: finding.Wait}
	f.Rule, f.Advice, f.Share.Latency = name, words.Advice, finding.Round(d.share)
	f.Lines = slices.DeleteFunc(d.lines, func(l finding.Line) bool { return l.Share.Latency < f.Share.Latency/20 })
	slices.SortStableFunc(f.Lines, func(a, b finding.Line) int { return cmp.Compare(b.Share.Latency, a.Share.Latency) })
	if d.State == trace.Runnable {
		f.Lines = nil // the wait has no line
	}
	const near = 10
	if d.Function == d.at.Function && d.Line < f.Line && f.Line-d.Line < near && f.Lines != nil {
		f.Marked, f.Line = []int{f.Line}, d.Line // from the Lock to what it is held over
	}

	noun := "latency"
	if d.group.Kind >= trace.Main {
		noun = "wall time"
	}
	f.Costs = []string{unit.Share(d.share) + " of " + noun}
	if d.group.Kind < trace.Main && d.slowShare > 1.5*d.seconds*float64(d.group.Count)/d.group.Seconds {
		f.Costs = append(f.Costs, unit.Share(d.slowShare)+" in the slowest")
	}
	var reached string
	if chain := a.Latency.Chain(d.Part); d.State > trace.Paused && slices.Contains(chain, d.at) {
		i := slices.Index(chain, d.at)
		for _, p := range chain[i+1:] {
			f.Path = append(f.Path, finding.Caller{Function: p.Function, File: p.File, Line: p.Line})
		}
		if i > 0 {
			reached = "The wait itself is at " + shortPlace(chain[0]) + "."
		}
	}
	f.SetWhy(finding.Sentences(d.measurement(w), words.Why, behindInWords(d.Part)), reached, d.otherLines(f.Finding))
	return f
}

// measurement says how long the delay is.
func (d *delay) measurement(w waiting.Wait) string {
	what := d.What
	if w.IsSerial() {
		what = "makes " + serialCalls(d.Part)
	}
	if d.group.Kind >= trace.Main {
		return fmt.Sprintf("On its critical path, %s %s, for %s of %s.", funcname.Short(d.group.Name), what,
			unit.Seconds(d.seconds*float64(d.group.Count)), unit.Seconds(d.group.Seconds))
	}
	subject := "A request to " + funcname.Short(d.group.Name)
	if d.group.IsUnnamed {
		subject = "A request"
	} else if d.group.Kind == trace.Task {
		subject = fmt.Sprintf("The task %q", d.group.Name)
	}
	return fmt.Sprintf("%s %s, for %s on average.", subject, what, unit.Seconds(d.seconds))
}

func (d *delay) otherLines(f finding.Finding) string {
	var places []string
	for _, l := range f.Lines {
		if !f.Covers(l.File, l.Line) && d.State >= trace.Lock && len(places) < 4 {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(l.File), l.Line))
		}
	}
	if places == nil {
		return ""
	}
	return "The wait shows at " + strings.Join(places, ", ") + "."
}

func serialCalls(p latency.Part) string {
	noun := cmp.Or(map[latency.Client]string{latency.SQL: "SQL queries", latency.HTTP: "HTTP calls",
		latency.GRPC: "gRPC calls"}[p.Client], "calls over the network")
	return unit.Number(math.Round(p.Calls)) + " " + noun + ", one after another"
}

func behindInWords(p latency.Part) string {
	switch {
	case p.Behind == nil:
		return ""
	case p.State == trace.Lock:
		return "The lock is " + behindPhrase(p) + "."
	case p.State == trace.Pool:
		return "A place is " + behindPhrase(p) + "."
	}
	return "It is " + behindPhrase(p) + "."
}

// behindPhrase says what a part waits behind.
func behindPhrase(p latency.Part) string {
	var at string
	if p.Behind.File != "" {
		at = " at " + shortPlace(p.Behind.Place)
	}
	if p.State == trace.Channel {
		return "behind a goroutine that " + p.Behind.What + at
	}
	return "held" + at + " while its holder " + p.Behind.What
}

func shortPlace(p latency.Place) string {
	return finding.Finding{File: p.File, Line: p.Line}.Place(path.Base(p.File))
}
