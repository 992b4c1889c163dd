package watch

import (
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/sys/unit"
)

// describe puts a leak of a target into words.
func (k leak) describe(sources *attribute.Sources, target string) finding.Finding {
	line := report.Node{Line: int64(k.Line)}
	line.Name, line.File, line.StartLine = k.Function, k.File, int64(k.StartLine)
	s := sources.StatementAt(line).Finding(k.Cause)
	s.Rule, s.Costs = k.rule, []string{"+" + formatRate(k.Rate, k.rule)}
	finding.Identify(&s)
	for _, c := range k.Callers {
		c.File = finding.DisplayPath(c.File)
		s.Path = append(s.Path, c)
	}
	manner := "steadily"
	if k.Stepwise {
		manner = "in steps"
	}
	if k.rule == process.HeapGrowth {
		s.Cause, s.Share.AllocBytes = finding.Alloc, finding.Round(k.share)
		s.Reason = fmt.Sprintf("The memory in use that this line allocated grew %s, from %s to %s in %s. This is where it was allocated, not who holds it.",
			manner, unit.Size(k.From), unit.Size(k.To), formatTime(k.Duration.Seconds()))
		s.Advice = "Follow the value to the map, slice or queue that keeps it, and bound that or delete from it. " +
			"A piece of a slice or a string keeps all of it, so clone the piece."
	} else {
		var waiting string
		waiting, s.Advice = process.WaitIn(k.Callee)
		s.Share.Wait = finding.Round(k.share)
		s.Reason = fmt.Sprintf("The goroutines at this line grew %s, from %.0f to %.0f in %s%s. Each keeps its stack and all that it refers to. %s",
			manner, k.From, k.To, formatTime(k.Duration.Seconds()), waiting, k.start())
		if strings.HasPrefix(k.Root.Function, "net/http.(*persistConn)") {
			s.Advice = "These serve the connections of an HTTP client. Close the body of every response, and make one Transport for all requests."
		}
	}
	if !k.Own {
		s.Reason += " No line of your code is in the stack."
	}
	s.SetWhy(s.Reason, k.evidence(target))
	return s
}

// start says what a goroutine profile knows of the go statement: only the function that it starts.
func (k leak) start() string {
	return fmt.Sprintf("They were started as %s (%s:%d).", funcname.Short(k.Root.Function),
		path.Base(k.Root.File), k.Root.Line)
}

func (k leak) evidence(target string) string {
	text := fmt.Sprintf("Seen in %d snapshots of %s", k.Readings, target)
	f := k.forecast
	switch {
	case k.ended && f != nil:
		return fmt.Sprintf("%s, until that process stopped answering with %s of its %s in use.",
			text, unit.Size(f.used), unit.Size(f.limit))
	case k.ended:
		return text + ", until that process stopped answering."
	case f == nil:
		return text + "."
	case f.seconds == 0:
		return fmt.Sprintf("%s. It has %s, and so has reached the limit of %s.", text, unit.Size(f.used), unit.Size(f.limit))
	}
	return fmt.Sprintf("%s. It has %s and gains %s in all, which leaves %s until the limit of %s.",
		text, unit.Size(f.used), formatRate(f.rate, process.HeapGrowth), formatTime(f.seconds), unit.Size(f.limit))
}

// formatRate prints bytes or goroutines in a second, or in a longer time if they are few.
func formatRate(perSecond float64, rule string) string {
	legible, amount := float64(100<<10), unit.Size
	if rule == process.GoroutineGrowth {
		legible, amount = 1, func(n float64) string { return strconv.FormatFloat(math.Round(10*n)/10, 'f', -1, 64) + " goroutines" }
	}
	switch {
	case perSecond >= legible:
		return amount(perSecond) + "/s"
	case perSecond*60 >= legible:
		return amount(perSecond*60) + "/min"
	}
	return amount(perSecond*3600) + "/h"
}

func formatTime(seconds float64) string {
	const minute, hour, day = 60, 3600, 24 * 3600

	switch {
	case seconds < 9.95:
		return fmt.Sprintf("%.1fs", seconds)
	case seconds < 2*minute:
		return fmt.Sprintf("%.0fs", seconds)
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f minutes", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.1f hours", seconds/hour)
	}
	return fmt.Sprintf("%.0f days", seconds/day)
}

// withoutAdvice drops the next step from an error's message, where none is needed.
func withoutAdvice(message string) string {
	cause, _, _ := strings.Cut(message, "; ")
	return cause
}
