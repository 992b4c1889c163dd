package capture

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Result is what the testing package reports of a benchmark.
type Result struct {
	Name        string // without the suffix for GOMAXPROCS
	Iterations  int64
	NsPerOp     float64
	BytesPerOp  float64
	AllocsPerOp float64
	Metrics     []Metric // all of them, the three above included
	Line        string   // as it was printed, less the benchmark's own output
}

// A Metric is one value of a Result.
type Metric struct {
	Value float64
	Unit  string
}

// A run is what is known of one besides its output. The fields may be 0.
type run struct {
	count int64         // of iterations that were asked for
	took  time.Duration // at most
}

// parseResult reads "ITERATIONS\tVALUE UNIT\t..." from the end of a line, as the benchmark's
// own output need not end with a line break. It takes only what -test.benchmem prints.
func parseResult(header, line string, r run) (result Result, ok bool) {
	if !strings.HasSuffix(line, " allocs/op") {
		return Result{}, false
	}
	fields := strings.Split(line, "\t")
	first := len(fields)
	for first > 1 {
		m, ok := parseMetric(fields[first-1])
		if !ok {
			break
		}
		first--
		if !math.IsNaN(m.Value) && !math.IsInf(m.Value, 0) {
			result.add(m)
		}
		if m.Unit == "ns/op" { // it comes first, if it is there
			break
		}
	}
	slices.Reverse(result.Metrics)
	result.Iterations = r.iterations(fields[first-1], result.NsPerOp)
	result.Line = fmt.Sprintf("%s%8d\t%s", header, result.Iterations, strings.Join(fields[first:], "\t"))
	return result, first < len(fields) && result.Iterations > 0 // it is 0 for one that skipped itself midway
}

func parseMetric(field string) (Metric, bool) {
	words := strings.Fields(field)
	if len(words) != 2 || trailingDigits(words[1]) == words[1] {
		return Metric{}, false
	}
	value, err := strconv.ParseFloat(words[0], 64)
	return Metric{value, words[1]}, err == nil
}

func (r *Result) add(m Metric) {
	r.Metrics = append(r.Metrics, m)
	switch m.Unit {
	case "ns/op":
		r.NsPerOp = m.Value
	case "B/op":
		r.BytesPerOp = m.Value
	case "allocs/op":
		r.AllocsPerOp = m.Value
	}
}

// iterations reads the number at the end of a field. From eight digits on it has no
// padding, and runs into any digits that the benchmark has printed. It is then the
// longest number that the run can have had.
func (r run) iterations(field string, nsPerOp float64) (n int64) {
	const width, most = 8, 1e9
	digits := trailingDigits(field)
	if r.count > 0 && len(digits) > width && strings.HasSuffix(digits, fmt.Sprint(r.count)) {
		return r.count
	}
	for length := min(len(digits), width); 0 < length && length <= len(digits); length++ {
		longer, err := strconv.ParseInt(digits[len(digits)-length:], 10, 64)
		isPossible := longer <= most && (r.took == 0 || float64(longer)*nsPerOp <= 1.01*float64(r.took))
		if err != nil || !isPossible && n >= 1e7 {
			break
		}
		n = longer
	}
	return n
}

func trailingDigits(text string) string { return text[len(strings.TrimRight(text, "0123456789")):] }

// ScaleTime makes it the result of a run that took that many times as long.
func (r *Result) ScaleTime(factor float64) {
	header, _, _ := strings.Cut(r.Line, "\t")
	r.NsPerOp, r.Line = r.NsPerOp*factor, fmt.Sprintf("%s\t%8d", header, r.Iterations)
	for i, m := range r.Metrics {
		switch m.Unit {
		case "ns/op":
			r.Metrics[i].Value = math.Round(m.Value*factor*1e4) / 1e4
		case "MB/s":
			r.Metrics[i].Value = math.Round(m.Value/factor*1e4) / 1e4
		}
		r.Line += fmt.Sprintf("\t%12s %s", strconv.FormatFloat(r.Metrics[i].Value, 'f', -1, 64), m.Unit)
	}
}
