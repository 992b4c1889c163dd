package textprofile

import (
	"math"
	"strings"

	"example.com/hotpath/internal/profile"
)

// This file holds what differs between the kinds of debug=1 text: the first
// line, and the meaning of the numbers in a record.

type recordKind int

const (
	countRecords      recordKind = iota // "COUNT @ …"
	heapRecords                         // "OBJECTS: BYTES [OBJECTS: BYTES] @ …", in use and then allocated
	contentionRecords                   // "CYCLES COUNT @ …"
)

// width is how many numbers a record has.
func (k recordKind) width() int { return [...]int{1, 4, 2}[k] }

// A heading is the first line of debug=1 text.
type heading struct {
	start    int // a logger may have put words before it
	kind     recordKind
	name     string // of what countRecords count
	total    int64  // of the first numbers of all records; contentionRecords have none
	heapRate int64  // mean bytes between samples
}

func parseHeading(line string) (h heading, ok bool) {
	if strings.HasSuffix(line, "--- mutex:") || strings.HasSuffix(line, "--- contention:") {
		start := strings.LastIndex(line, "--- ")
		return heading{start: start, kind: contentionRecords}, true
	}
	before, after, found := strings.Cut(line, " profile: ")
	if !found {
		return h, false
	}
	if total, found := strings.CutPrefix(after, "total "); found {
		h.kind, h.name = countRecords, profileName(before)
		h.total, ok = parseDecimal(total)
	} else if totals, rate, found := strings.Cut(after, " @ heap/"); found && strings.HasSuffix(before, "heap") {
		h.kind, h.name = heapRecords, "heap"
		objects, _, _ := strings.Cut(totals, ":")
		h.total, _ = parseDecimal(strings.TrimSpace(objects))
		h.heapRate, ok = parseDecimal(rate)
		h.heapRate /= 2 // Go prints twice the rate, for the sake of an old C++ tool
	}
	h.start = len(before) - len(h.name)
	return h, ok && h.name != ""
}

func (h *heading) isOfGoroutines() bool { return h.name == "goroutine" || h.name == "goroutineleak" }

// profileName finds the name at the end of text that may begin with the words
// of a logger. A program is free to put spaces in the name of its own profile.
func profileName(text string) string {
	for _, name := range [...]string{"goroutine", "goroutineleak", "threadcreate"} {
		if before, found := strings.CutSuffix(text, name); found && (before == "" || strings.ContainsAny(before[len(before)-1:], blanks+":|]>")) {
			return name
		}
	}
	before, name := cutLastWord(text)
	if strings.ContainsAny(before, digits+":|]>") {
		return name
	}
	return strings.TrimLeft(text, blanks)
}

// header returns the header of the same profile in protobuf form.
func (h *heading) header() profile.Header {
	switch h.kind {
	case heapRecords:
		return profile.Header{
			SampleTypes: []profile.ValueType{
				{Name: "alloc_objects", Unit: "count"}, {Name: "alloc_space", Unit: "bytes"},
				{Name: "inuse_objects", Unit: "count"}, {Name: "inuse_space", Unit: "bytes"},
			},
			PeriodType: profile.ValueType{Name: "space", Unit: "bytes"},
			Period:     h.heapRate,
		}
	case contentionRecords:
		header := countHeader("contentions")
		header.SampleTypes = append(header.SampleTypes, profile.ValueType{Name: "delay", Unit: "nanoseconds"})
		return header
	default:
		return countHeader(h.name)
	}
}

// estimateHeap returns the objects and bytes for which sampled ones stand. An
// object of s bytes is sampled with the chance 1 - e^(-s/rate). The steps round
// as the runtime's do, so that text and protobuf agree to the byte.
func estimateHeap(objects, bytes, rate int64) (int64, int64) {
	switch {
	case objects == 0 || bytes == 0:
		return 0, 0
	case rate <= 1:
		return objects, bytes
	}
	size := float64(bytes) / float64(objects)
	weight := 1 / (1 - math.Exp(-size/float64(rate)))
	return int64(float64(objects) * weight), int64(float64(bytes) * weight)
}
