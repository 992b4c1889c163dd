package watch

import (
	"context"
	"go/version"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
)

// A listener calls heard when the holders have been read, or could not be.
type listener struct {
	notice.Reporter
	heard func()
}

func (l listener) Note(message string) {
	if strings.Contains(message, "holders") {
		l.heard()
	}
}

func (l listener) Warn(w notice.Warning) {
	if w.Code == "holders-missing" {
		l.heard()
	}
}

func TestHoldersAndProofs(t *testing.T) {
	t.Parallel()
	p := buildService(t)
	o := Options{Every: 200 * time.Millisecond, Timeout: time.Minute, Wait: time.Minute}

	t.Run("holders", func(t *testing.T) {
		if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
			t.Skip("the heap cannot be read here")
		}
		ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
		defer stop()
		s, o := p.start(t, "subslices"), o
		target := targetAt(t, s.url)
		target.PID, o.Holders = s.pid, true
		report, err := Run(ctx, []Target{target}, o, listener{notice.Quiet(), stop})
		if err != nil {
			t.Fatal(err)
		}
		isRefusal := func(w notice.Warning) bool { return strings.Contains(w.Message, "traced") }
		if slices.ContainsFunc(report.Warnings, isRefusal) {
			t.Skip(report.Warnings)
		}
		if len(report.Findings) == 0 || len(report.Findings[0].Holders) != 1 {
			t.Fatalf("got %+v", report)
		}
		if h := report.Findings[0].Holders[0]; h.Path != "main.headers[*]" || h.IsCandidate || h.Bytes < leastBytes {
			t.Errorf("the holder is %+v", h)
		}
	})

	t.Run("proof", func(t *testing.T) {
		if version.Compare(runtime.Version(), "go1.27") < 0 {
			t.Skip("there is no goroutineleak profile")
		}
		ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
		defer stop()
		s, o, snapshots := p.start(t, "goroutines"), o, 0
		o.save = func(store.Snapshot) error {
			if snapshots++; snapshots == 12 {
				stop()
			}
			return nil
		}
		report, err := Run(ctx, []Target{targetAt(t, s.url)}, o, notice.Quiet())
		if err != nil || len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Why, "can never wake") {
			t.Errorf("got %+v, %v", report, err)
		}

		r, err := capture.Service(t.Context(), s.url, capture.ServiceOptions{Seconds: time.Second}, notice.Quiet())
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		all := r.Profiles["goroutine"]
		leaked := all.Samples.Filter(func(i int) bool { return all.LabelSets[all.Samples.Labels(i)].Has("leaked", "true") })
		if leaked.Sum(0) < 100 || leaked.Sum(0) >= all.Samples.Sum(0) {
			t.Errorf("a recording has %d of %d goroutines as leaked", leaked.Sum(0), all.Samples.Sum(0))
		}
	})
}
