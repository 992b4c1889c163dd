package watch

import (
	"cmp"
	"fmt"
	"path"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/job/watch/trend"
)

// warnAtEnd says what keeps the lack of a finding from meaning that nothing leaks.
func (w *watcher) warnAtEnd() {
	doubt := func(code, format string, args ...any) {
		w.warn(code, format, args...)
		w.update(func(status *Status) { status.Undecided = cmp.Or(status.Undecided, fmt.Sprintf(format, args...)) })
	}
	status := w.current()
	died := status.State == Dead
	leaks := w.leaks(died)
	switch {
	case status.Snapshots == 0:
		doubt("never-answered", "it never answered: %s", status.cause())
		return
	case w.session.NoGC && w.scraper.stale > status.Snapshots/4:
		doubt("stale-heap", "%d of %d heap profiles were stale, as no collection had run, so a leak may not show; leave out -no-gc, or raise -every",
			w.scraper.stale, status.Snapshots)
	case len(leaks) > 0:
	case !w.sawHeap:
		doubt("few-snapshots",
			"it takes %d fresh heap profiles of one process to find a leak, and there were fewer; watch for longer, or lower -every",
			trend.FewestReadings)
	case !w.sawGoroutines:
		doubt("goroutines-missing", "it gave fewer than %d goroutine profiles, so a leak of goroutines would not show",
			trend.FewestReadings)
	case w.scraper.unsampled:
		doubt("heap-sampling-off", "heap sampling is off, so a leak of memory would not show")
	default:
		if where, rises := w.life.stillRising(died); rises {
			doubt("still-rising",
				"%s:%d was still growing at the end, but too briefly or too little to call it a leak; watch for longer",
				path.Base(where.file), where.line)
		}
	}
	if len(w.session.Own) > 0 && !w.life.owner.found {
		w.warn("no-own-code", "-own matches no function in its profiles; give an import path, such as example.com/app")
	}
	w.life.warnOfOtherGrowth(leaks, died, doubt)
}

// stillRising returns a line that would be a finding if it went on as it does.
func (l *life) stillRising(died bool) (where place, ok bool) {
	for _, g := range l.gains(died) {
		if g.IsRising {
			return g.place, true
		}
	}
	for set, least := range map[*lineSet]float64{&l.heap: leastBytes, &l.goroutines: leastGoroutines} {
		for where, line := range set.lines {
			o := line.options(trend.Options{Least: least, Died: died})
			half := trend.Options{Least: o.Least / 2, Died: died}
			if g, grows := line.series.Leak(half); grows && !g.Stepwise && g.To-g.From < o.Least {
				return where, true
			}
		}
	}
	return place{}, false
}

// warnOfOtherGrowth speaks of memory that grows and is no line's.
func (l *life) warnOfOtherGrowth(leaks []leak, died bool, warn func(code, format string, args ...any)) {
	o := trend.Options{Least: 8 * leastBytes, Died: died}
	if g, grows := l.outside.Leak(o); grows {
		warn("outside-growth", "memory outside Go grew by %s, which no profile shows; look at cgo and mmap",
			formatRate(g.Rate, process.HeapGrowth))
	}
	var explained float64
	for _, k := range leaks {
		explained += k.bytesRate
	}
	if g, grows := l.live.Leak(o); grows && explained < g.Rate/3 {
		warn("diffuse-growth",
			"the live heap grew by %s, mostly on lines that did not grow steadily; watch for longer, or compare two times with hotpath view",
			formatRate(g.Rate, process.HeapGrowth))
	}
}
