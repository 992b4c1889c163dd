package load

import (
	"sync"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/hotpath/internal/data/recording"
)

// A tally is the outcomes of a run so far. Its size does not depend on their number.
type tally struct {
	mu sync.Mutex

	replies, errors, bytes int64
	statuses               [1000]int64
	failures               map[ErrorKind]*failure

	latency           *times    // from when a request was due
	service, queueing *times    // its two parts, at a fixed rate
	timeline          *timeline // nil unless the run may be kept

	// These count from the start.
	lastSent, lastReply, lastEnd time.Duration
	failingSince                 time.Duration // of the first error since the last reply; negative if there is none
}

// An attempt is one request and what became of it. Its times count from the start of the run.
type attempt struct {
	request          *request
	due, sent, ended time.Duration
	reply            reply
	err              error
}

func newTally(paced bool) *tally {
	t := &tally{failures: map[ErrorKind]*failure{}, latency: newTimes(3), failingSince: -1}
	if paced {
		t.service, t.queueing = newTimes(3), newTimes(3)
	}
	return t
}

// add counts an attempt, and returns for how long there have been errors alone.
func (t *tally) add(a *attempt) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastSent, t.lastEnd = max(t.lastSent, a.sent), max(t.lastEnd, a.ended)
	if a.err == nil {
		t.replies++
		t.bytes += a.reply.length
		t.statuses[a.reply.status]++
		t.lastReply, t.failingSince = max(t.lastReply, a.ended), -1
		t.addTimes(a)
		return 0
	}

	kind := kindOf(a.err)
	if t.failures[kind] == nil {
		t.failures[kind] = &failure{first: a.err, request: a.request}
	}
	t.failures[kind].count++
	t.errors++
	if kind == Timeout { // without these, a server would look quicker for hanging
		t.addTimes(a)
	}
	if a.ended < t.lastReply { // it was held, and the server has answered since
		return 0
	}
	if t.failingSince < 0 {
		t.failingSince = max(a.sent, t.lastReply)
	}
	return a.ended - t.failingSince
}

func (t *tally) addTimes(a *attempt) {
	t.latency.add(a.ended - a.due)
	if t.timeline != nil {
		t.timeline.add(a.ended, a.ended-a.due)
	}
	if t.service != nil {
		t.service.add(a.ended - a.sent)
		t.queueing.add(a.sent - a.due)
	}
}

func (t *tally) counts() (replies, errors int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.replies, t.errors
}

// delivered counts the requests that the server had to work on, even if it did not answer.
func (t *tally) delivered() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	count := t.replies
	for kind, f := range t.failures {
		if !kind.isBeforeSending() {
			count += f.count
		}
	}
	return count
}

// times is a distribution of durations.
type times struct {
	histogram *hdr.Histogram
	longest   time.Duration
	seconds   float64 // the sum
}

// newTimes returns a distribution that is good to so many digits.
func newTimes(digits int) *times { return &times{histogram: hdr.New(1, int64(Longest), digits)} }

func (t *times) add(d time.Duration) {
	d = min(max(d, 0), Longest)
	_ = t.histogram.RecordValue(int64(d)) // it fails only outside the range
	t.longest, t.seconds = max(t.longest, d), t.seconds+d.Seconds()
}

// take moves the times of another into t.
func (t *times) take(other *times) {
	t.histogram.Merge(other.histogram)
	t.longest, t.seconds = max(t.longest, other.longest), t.seconds+other.seconds
	other.histogram.Reset()
	other.longest, other.seconds = 0, 0
}

// Percentiles sum up a distribution of times, in seconds.
type Percentiles = recording.Latency

func (t *times) percentiles() Percentiles {
	count, bars := t.histogram.TotalCount(), t.histogram.Distribution()
	if count == 0 {
		return Percentiles{}
	}
	// The library rounds a rank to the nearest, which in a short run can pass over the tail.
	at := func(thousandths int64) float64 {
		rank := (count*thousandths + 999) / 1000
		for _, bar := range bars {
			rank -= bar.Count
			if rank <= 0 {
				return min(time.Duration(bar.To), t.longest).Seconds()
			}
		}
		return t.longest.Seconds()
	}
	return Percentiles{
		P50: at(500), P90: at(900), P99: at(990), P999: at(999), Max: t.longest.Seconds(), Mean: t.seconds / float64(count),
	}
}

// A Bucket counts the latencies above the bucket before it, and up to its own bound.
type Bucket struct {
	UpTo  float64 `json:"up_to_seconds"`
	Count int64   `json:"count"`
}

// buckets groups the times under bounds of 1, 2, 5, 10 and so on, from the first that is in use to the last.
func (t *times) buckets() []Bucket {
	buckets := []Bucket{}
	bound, step := time.Microsecond, 0
	for _, bar := range t.histogram.Distribution() {
		if bar.Count == 0 {
			continue
		}
		for ; time.Duration(bar.From) > bound; step++ {
			bound = bound * [...]time.Duration{4, 5, 4}[step%3] / 2
			if len(buckets) > 0 {
				buckets = append(buckets, Bucket{UpTo: bound.Seconds()})
			}
		}
		if len(buckets) == 0 {
			buckets = append(buckets, Bucket{UpTo: bound.Seconds()})
		}
		buckets[len(buckets)-1].Count += bar.Count
	}
	return buckets
}
