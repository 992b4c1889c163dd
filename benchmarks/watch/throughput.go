package main

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/stats"
)

// throughput runs two services side by side, each as fast as one core lets it. They
// take turns at being watched, so that neither a noisy spell nor a faster twin counts.
func (l *lab) throughput() ([]row, error) {
	const mostLoss = 2 // percent

	var twins [2]*service
	for i := range twins {
		s, err := l.startService("-busy")
		if err != nil {
			return nil, err
		}
		defer s.stop()
		twins[i] = s
	}
	time.Sleep(3 * time.Second) // until their heaps have settled
	var losses []float64
	for range l.rounds {
		first, firstErr := l.watchedOverUnwatched(twins[0], twins[1])
		second, secondErr := l.watchedOverUnwatched(twins[1], twins[0])
		if err := errors.Join(firstErr, secondErr); err != nil {
			return nil, err
		}
		losses = append(losses, 100*(1-math.Sqrt(first*second)))
	}
	figure := fmt.Sprintf("%.1f%% (%.1f to %.1f in %d rounds)", stats.Median(losses), slices.Min(losses), slices.Max(losses), l.rounds)
	return []row{{"Throughput that a saturated service loses, at the defaults", figure, fmt.Sprint("under ", mostLoss, "%"), stats.Median(losses) < mostLoss}}, nil
}

// watchedOverUnwatched compares their throughput over one default interval, which has one snapshot.
func (l *lab) watchedOverUnwatched(watched, unwatched *service) (float64, error) {
	const interval = 30*time.Second - 100*time.Millisecond

	var before, after [2]progress
	if err := errors.Join(before[0].read(watched), before[1].read(unwatched)); err != nil {
		return 0, err
	}
	w, err := l.startWatch(interval, watched.url)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(w.finish(1), after[0].read(watched), after[1].read(unwatched)); err != nil {
		return 0, err
	}
	return after[0].rateSince(before[0]) / after[1].rateSince(before[1]), nil
}

// progress is how much a service had served at a time.
type progress struct{ served, nanoseconds int64 }

func (p *progress) read(s *service) error {
	response, err := http.Get(s.url + "/served")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = fmt.Fscan(response.Body, &p.served, &p.nanoseconds)
	return err
}

func (p progress) rateSince(earlier progress) float64 {
	return float64(p.served-earlier.served) / float64(p.nanoseconds-earlier.nanoseconds)
}
