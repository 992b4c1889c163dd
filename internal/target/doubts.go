package target

import (
	"cmp"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

// checkAge speaks once, however many servers there are.
func (l *loader) checkAge(source *input.Source) {
	if l.saidStale || source.Server == nil || !source.Server.HeapIsStale() || source.Profile.TypeIndex("alloc_space") < 0 {
		return
	}
	l.saidStale = true
	l.reporter.Warn(notice.Warningf("stale-heap", "a heap profile is as old as the last garbage collection, which can be minutes, "+
		"and lacks all that was allocated since; /debug/pprof/heap?gc=1 collects first"))
}

// checkBase warns if totals differ for another reason than the code's speed.
func (l *loader) checkBase(p, base *profile.Profile) {
	t, err := p.SelectType(l.SampleIndex)
	if err != nil || l.Normalize {
		return
	}
	// These are levels, and do not add up over time.
	if name := p.SampleTypes[t].Name; strings.HasPrefix(name, "inuse_") || strings.HasPrefix(name, "goroutine") {
		return
	}
	const alike = 1.1
	length, baseLength := time.Duration(p.DurationNanos), time.Duration(base.DurationNanos)
	switch ratio := float64(length) / float64(cmp.Or(baseLength, 1)); {
	case length > 0 && baseLength > 0 && (ratio > alike || ratio < 1/alike):
		l.reporter.Warn(notice.Warningf("unequal-base",
			"the profile covers %v and its base %v, so a steady load shows as %+.0f%% with no change in the code; "+
				"unless both did the same amount of work, compare their shares with -normalize",
			length.Round(time.Millisecond), baseLength.Round(time.Millisecond), 100*(ratio-1)))
	case p.HasFunction("testing.(*B).runN") && base.HasFunction("testing.(*B).runN"):
		l.reporter.Warn(notice.Warningf("unequal-base", "these are profiles of benchmarks, where faster code runs more often; "+
			"unless both had one -benchtime such as 1000x, the difference is not one of speed, which hotpath bench measures"))
	}
}
