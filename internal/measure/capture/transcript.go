package capture

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"
)

// A transcript follows the output of a test binary. A benchmark may print
// anything, in any amount, so it keeps only the results and a few lines that
// could explain a failure.
//
// -test.v would keep the testing package's lines apart, but it changes what many
// benchmarks do. Without it, the package prints a header, "NAME[-PROCS]\t", then
// runs the benchmark, and then prints the figures.
type transcript struct {
	name  string // of the only benchmark that can run; "" if there may be any
	count int64  // of iterations, if that was given

	result  Result        // the last
	printed []string      // without a name: each header that got a result, perhaps after other output
	config  []string      // the lines that describe the machine, the package and the units
	failed  string        // the first that failed
	current string        // the one that has started and has no result; known only with -test.v=test2json
	timings chan<- Timing // gets each run that the gate reports

	watchdog
	since   time.Time     // the start, or the last result
	longest time.Duration // between those

	hasGated bool
	header   string
	partial  []byte
	recent   []string // since the last result
	crashed  bool     // recent begins with a crash or a failure, whose first lines say the most
	complete bool     // recent needs nothing more
}

const (
	// marker begins the gate's lines, and the testing package's under -test.v=test2json.
	marker        = "\x16"
	evidenceLines = 12
	longestLine   = 4096
	mostConfig    = 100
)

func (t *transcript) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		t.partial = append(t.partial, piece...)
		if piece[len(piece)-1] == '\n' {
			t.read(strings.TrimRight(string(t.partial), "\r\n"))
			t.partial = t.partial[:0]
		} else if len(t.partial) > 2*longestLine { // of an endless line only the end can be a result
			t.cutHeader(string(t.partial))
			t.partial = append(t.partial[:0], t.partial[len(t.partial)-longestLine:]...)
		}
	}
	return len(p), nil
}

func (t *transcript) read(line string) {
	if took, ok := strings.CutPrefix(line, marker+"=== GATE "); ok && t.timings != nil {
		timing := t.takeTiming()
		timing.readGate(took, !t.hasGated)
		t.hasGated = true
		t.pause()
		t.timings <- timing
		return
	}
	if _, name, ok := strings.Cut(line, marker+"=== RUN "); ok {
		t.current = strings.TrimSpace(name)
		t.restart()
		return
	}
	if _, name, ok := strings.Cut(line, "--- FAIL: Benchmark"); ok && t.failed == "" {
		// What it has logged comes next.
		t.failed, t.recent = cmp.Or(t.name, "Benchmark"+name), t.recent[max(0, len(t.recent)-evidenceLines/3):]
		t.crashed, t.complete = true, false
		return
	}
	line = t.cutHeader(line)
	r := run{count: t.count}
	if !t.since.IsZero() {
		r.took = time.Since(t.since)
	}
	if result, ok := parseResult(t.header, line, r); ok && t.header != "" {
		t.noteResult(result, r.took)
	} else if strings.HasPrefix(line, "--- BENCH: ") { // its log follows, which may look like anything
		t.header = ""
	} else if !t.noteConfig(line) && line != "" && line != "FAIL" {
		t.remember(line)
	}
}

// cutHeader notes the last header in a line, and returns what comes after it.
func (t *transcript) cutHeader(line string) (rest string) {
	rest = line
	if !strings.Contains(line, "Benchmark") {
		return rest
	}
	for field, after, ok := strings.Cut(line, "\t"); ok; field, after, ok = strings.Cut(after, "\t") {
		name := strings.TrimRight(field, " ")
		start := strings.LastIndexByte(name, ' ') + 1
		if t.name == "" {
			if i := strings.Index(name[start:], "Benchmark"); i >= 0 {
				t.header, rest = field[start+i:]+"\t", after
			}
		} else if bare, _ := cutProcs(name); bare != name && strings.HasSuffix(bare, t.name) {
			t.header, rest = field[len(bare)-len(t.name):]+"\t", after
		} else if strings.HasSuffix(name, t.name) { // GOMAXPROCS is 1, or the benchmark prints its name
			t.header, rest = cmp.Or(t.header, field[len(name)-len(t.name):]+"\t"), after
		}
	}
	return rest
}

// cutProcs splits off what looks like the suffix for GOMAXPROCS.
func cutProcs(name string) (bare, procs string) {
	procs = trailingDigits(name)
	if bare, ok := strings.CutSuffix(name, "-"+procs); ok && procs != "" {
		return bare, procs
	}
	return name, ""
}

func (t *transcript) noteResult(result Result, took time.Duration) {
	t.result, t.result.Name, t.current = result, t.name, ""
	if t.failed == "" {
		t.recent, t.crashed, t.complete = nil, false, false
	}
	if t.name == "" {
		t.printed, t.header = append(t.printed, strings.TrimSpace(t.header)), ""
		t.since, t.longest = time.Now(), max(t.longest, took)
		t.restart()
	}
}

// noteConfig reports whether the line is one of configuration.
func (t *transcript) noteConfig(line string) bool {
	if i := strings.LastIndex(line, "goos: "); i > 0 { // the first of them may follow other output
		line = line[i:]
	}
	key, _, hasValue := strings.Cut(line, ": ")
	switch {
	case hasValue && slices.Contains([]string{"goos", "goarch", "pkg", "cpu"}, key):
		key += ": "
	case strings.HasPrefix(line, "Unit ") && strings.Contains(line, "=") && len(t.config) < mostConfig:
		key = line
	default:
		return false
	}
	if !slices.ContainsFunc(t.config, func(known string) bool { return strings.HasPrefix(known, key) }) {
		t.config = append(t.config, line)
	}
	return true
}

// takeTiming returns the last result, if there has been one since the call before.
func (t *transcript) takeTiming() Timing {
	timing := Timing{Result: t.result, Config: slices.Clone(t.config)}
	t.result = Result{}
	return timing
}

func (t *transcript) remember(line string) {
	if t.complete {
		return
	}
	// A crash may cut into any line.
	for _, sign := range []string{"panic: ", "fatal error: "} {
		if i := strings.Index(line, sign); i >= 0 && !t.crashed {
			t.crashed, t.recent, line = true, nil, line[i:]
		}
	}
	t.recent = append(t.recent, line[max(0, len(line)-longestLine):])
	t.complete = t.crashed && len(t.recent) >= evidenceLines
	if len(t.recent) > evidenceLines {
		t.recent = slices.Delete(t.recent, 0, 1)
	}
}

func (t *transcript) evidence() string {
	return strings.TrimSpace(strings.Join(append(t.recent, string(t.partial)), "\n"))
}
