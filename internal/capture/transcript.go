package capture

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Result is what the testing package reports of a benchmark.
type Result struct {
	Name        string // without the suffix for GOMAXPROCS
	Iterations  int64
	NsPerOp     float64
	BytesPerOp  float64
	AllocsPerOp float64
	Metrics     []Metric // all of them, the three above included
	Line        string   // as it was printed
}

// A Metric is one value of a Result.
type Metric struct {
	Value float64
	Unit  string
}

// A transcript follows the output of a test binary. A benchmark may print
// anything, in any amount, so it keeps only the results and a few lines that
// could explain a failure.
type transcript struct {
	results []Result
	config  []string      // the lines that describe the machine, the package and the units
	current string        // the benchmark that started last
	failed  string        // the first that failed
	timings chan<- Timing // gets each run that the gate reports

	partial  []byte
	recent   []string // of the current benchmark
	crashed  bool     // recent begins with a crash, whose first lines say the most
	complete bool     // recent needs nothing more
}

const (
	// marker begins the testing package's own lines under -test.v=test2json.
	marker        = "\x16"
	evidenceLines = 12
	longestLine   = 4096
	mostConfig    = 100
)

func (t *transcript) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		// Of an endless line only the end can be a result.
		if t.partial = append(t.partial, piece...); len(t.partial) > 2*longestLine {
			t.partial = append(t.partial[:0], t.partial[len(t.partial)-longestLine:]...)
		}
		if piece[len(piece)-1] == '\n' {
			t.read(strings.TrimRight(string(t.partial), "\r\n"))
			t.partial = t.partial[:0]
		}
	}
	return len(p), nil
}

func (t *transcript) read(line string) {
	line, notice, _ := strings.Cut(line, marker)
	if result, ok := parseResult(line, t.current); ok {
		t.results = append(t.results, result)
	} else if key, _, _ := strings.Cut(line, ": "); slices.Contains([]string{"goos", "goarch", "pkg", "cpu"}, key) {
		if !slices.ContainsFunc(t.config, func(known string) bool { return strings.HasPrefix(known, key+": ") }) {
			t.config = append(t.config, line)
		}
	} else if strings.HasPrefix(line, "Unit ") && strings.Contains(line, "=") && len(t.config) < mostConfig {
		if !slices.Contains(t.config, line) {
			t.config = append(t.config, line)
		}
	} else if line != "" && line != t.current && line != gateBenchmark {
		t.remember(line)
	}
	if took, ok := strings.CutPrefix(notice, "=== GATE "); ok && t.timings != nil {
		timing := t.takeTiming()
		_, _ = fmt.Sscan(took, &timing.CPU, &timing.Wall) // they then stay unknown
		t.timings <- timing
	} else if name, ok := strings.CutPrefix(notice, "=== RUN "); ok && !strings.HasSuffix(name, gateBenchmark) {
		if t.current = strings.TrimSpace(name); !t.complete {
			t.recent = nil
		}
	} else if name, ok := strings.CutPrefix(notice, "--- FAIL: "); ok && t.failed == "" {
		t.failed, t.complete = cmp.Or(t.current, name), true
	}
}

// takeTiming returns the last result, if there has been one since the call before.
func (t *transcript) takeTiming() Timing {
	timing := Timing{Config: slices.Clone(t.config)}
	if len(t.results) > 0 {
		timing.Result, t.results = t.results[len(t.results)-1], nil
	}
	return timing
}

func (t *transcript) remember(line string) {
	if t.complete {
		return
	}
	// A crash may cut into the line of a result.
	if !t.crashed && (strings.HasPrefix(line, "panic: ") || strings.Contains(line, "\tpanic: ") || strings.HasPrefix(line, "fatal error: ")) {
		t.crashed, t.recent = true, nil
	}
	t.recent = append(t.recent, line)
	t.complete = t.crashed && len(t.recent) == evidenceLines
	if len(t.recent) > evidenceLines {
		t.recent = slices.Delete(t.recent, 0, 1)
	}
}

func (t *transcript) culprit() string { return cmp.Or(t.failed, t.current) }

func (t *transcript) evidence() string {
	return strings.TrimSpace(strings.Join(append(t.recent, string(t.partial)), "\n"))
}

// parseResult reads "NAME[-PROCS] ITERATIONS VALUE UNIT...", wherever in the line
// it starts: the benchmark's own output need not end with a line break.
func parseResult(line, name string) (Result, bool) {
	start := strings.LastIndex(line, name)
	if name == "" || start < 0 || !strings.Contains(line[start:], "\t") {
		return Result{}, false
	}
	fields := strings.Fields(line[start:])
	if len(fields) < 2 || len(fields)%2 != 0 {
		return Result{}, false
	}
	result := Result{Name: name, Line: line[start:]}
	var err error
	if result.Iterations, err = strconv.ParseInt(fields[1], 10, 64); err != nil || result.Iterations <= 0 { // it skipped itself midway
		return Result{}, false
	}
	for pair := range slices.Chunk(fields[2:], 2) {
		value, err := strconv.ParseFloat(pair[0], 64)
		if err != nil {
			return Result{}, false
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		result.Metrics = append(result.Metrics, Metric{value, pair[1]})
		switch pair[1] {
		case "ns/op":
			result.NsPerOp = value
		case "B/op":
			result.BytesPerOp = value
		case "allocs/op":
			result.AllocsPerOp = value
		}
	}
	return result, true
}
