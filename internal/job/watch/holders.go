package watch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/job/holders"
	"example.com/hotpath/internal/job/watch/trend"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/unit"
)

// readHolders stops the process when a line is first seen to leak, as it may not live to the end of the watch.
func (w *watcher) readHolders(ctx context.Context) {
	if !w.session.Holders || w.scraper.process == nil {
		return
	}
	leaks := w.life.heap.leaks(process.HeapGrowth, trend.Options{Least: leastBytes})
	leaks = slices.DeleteFunc(leaks, func(k leak) bool { return slices.ContainsFunc(w.examined, k.isAt) })
	if len(leaks) == 0 {
		return
	}
	w.examined = append(w.examined, leaks...)
	report, err := holders.OfProcess(ctx, w.target.PID, notice.Quiet())
	if err == nil {
		w.holders = report
		w.session.warnings.reporter.Note(fmt.Sprintf("%s leaks, and was stopped for %v to find the holders.",
			w.current().name, report.Pause.Round(100*time.Microsecond)))
	} else if ctx.Err() == nil {
		w.warn("holders-missing", "the holders are not known: %v", err)
	}
}

// countProvenLeaks asks the runtime which goroutines can never wake. That takes a collection,
// so it is done once, and only if goroutines have grown.
func (w *watcher) countProvenLeaks(ctx context.Context) {
	const patience = 5 * time.Second
	if w.session.NoGC || w.current().State != Up {
		return
	}
	if len(w.life.goroutines.leaks(process.GoroutineGrowth, trend.Options{Least: leastGoroutines})) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p, err := w.scraper.endpoint.LeakedGoroutines(ctx)
	if err != nil { // most services have no such profile
		return
	}
	lines := w.life.owner.reader(p, true)
	w.proven = map[place]int64{}
	for i := range p.Samples.Len() {
		file, line := lines.LineOf(i)
		w.proven[place{file, line}] += p.Samples.Value(i, 0)
	}
}

// addEvidence adds to the finding of a leak what the watcher has learnt of its cause.
func (w *watcher) addEvidence(f *finding.Finding, k leak) {
	if n := w.proven[place{k.File, k.Line}]; n > 0 && k.rule == process.GoroutineGrowth {
		proof := fmt.Sprintf("The runtime has proved that %s of them can never wake.", unit.Number(float64(n)))
		f.Reason, f.Why = finding.Sentences(f.Reason, proof), finding.Sentences(f.Why, proof)
	}
	if w.holders != nil && k.rule == process.HeapGrowth {
		w.holders.Name(f)
	}
}

// SuggestHolders gives the leaks of memory whose holders were not measured the likely ones from the source.
func (r *Report) SuggestHolders(ctx context.Context) {
	var unnamed []*finding.Finding
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Rule == process.HeapGrowth && len(f.Holders) == 0 {
			unnamed = append(unnamed, &f.Finding)
		}
	}
	holders.Suggest(ctx, unnamed)
}
