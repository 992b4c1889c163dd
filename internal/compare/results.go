package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/perf/benchfmt"

	"example.com/hotpath/internal/recording"
	"example.com/hotpath/internal/textprofile"
	"example.com/hotpath/internal/unit"
)

// Results are the benchmarks of one file.
type Results struct {
	name       string
	benchmarks []*benchmark
	index      map[benchmarkKey]*benchmark
	units      Units
	machine    map[string]string
	isMixed    bool // one benchmark has runs of several machines
	warnings   []recording.Warning
}

type benchmarkKey struct{ pkg, name string }

type benchmark struct {
	benchmarkKey
	units  []string // in the order of the input
	values map[string][]float64
}

func machineKeys() []string { return []string{"goos", "goarch", "cpu"} }

// Read reads Go's benchmark text, or the output of go test -json. The name is for messages.
func Read(input io.Reader, name string) (*Results, error) {
	text, err := textprofile.ReadText(input)
	if err != nil {
		return nil, err
	}
	r := &Results{name: name, index: map[benchmarkKey]*benchmark{}, machine: map[string]string{}}
	lines := r.tidy(withoutEvents(withoutStamps(text)))
	reader := benchfmt.NewReader(strings.NewReader(strings.Join(lines, "\n")), name)
	var damaged []string
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			if !r.add(record) {
				_, line := record.Pos()
				damaged = append(damaged, fmt.Sprintf("line %d: a value is not a finite number", line))
			}
		case *benchfmt.SyntaxError:
			damaged = append(damaged, fmt.Sprintf("line %d: %s", record.Line, record.Msg))
		}
	}
	r.units = Units(reader.Units())
	switch {
	case reader.Err() != nil:
		return nil, reader.Err()
	case len(r.benchmarks) == 0 && len(damaged) > 0:
		return nil, fmt.Errorf("no benchmark result can be read (%s); give the output of go test -bench as it was printed", damaged[0])
	case len(r.benchmarks) == 0 && strings.ContainsRune(text, 0):
		return nil, errors.New("this is not text; unpack it if it is compressed, or compare profiles with hotpath view -base OLD NEW")
	case len(r.benchmarks) == 0:
		return nil, errors.New("there is no benchmark result in it; save some with go test -bench . -count 10, or hotpath bench -o")
	case len(damaged) > 0:
		r.warn("bad-line", "%s has %s that cannot be read and stayed out; the first is %s", name, unit.Count(len(damaged), "line"), damaged[0])
	}
	return r, nil
}

func (r *Results) warn(code, format string, args ...any) {
	r.warnings = append(r.warnings, recording.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// add reports whether all of the values were of use.
func (r *Results) add(result *benchfmt.Result) (ok bool) {
	key := benchmarkKey{result.GetConfig("pkg"), string(result.Name)}
	b := r.index[key]
	if b == nil {
		b = &benchmark{benchmarkKey: key, values: map[string][]float64{}}
		r.index[key], r.benchmarks = b, append(r.benchmarks, b)
	}
	for _, key := range machineKeys() {
		value := result.GetConfig(key)
		if r.machine[key] = cmp.Or(r.machine[key], value); value != "" && value != r.machine[key] && len(b.values) > 0 && !r.isMixed {
			r.isMixed = true
			r.warn("other-machine", "%s has runs with %s %q and %q, and they are taken together; keep them in separate files", r.name, key, r.machine[key], value)
		}
	}
	ok = true
	for _, v := range result.Values {
		value, unit := v.Value, v.Unit
		if v.OrigUnit != "" {
			value, unit = v.OrigValue, v.OrigUnit
		}
		if !isFinite(value) {
			ok = false
			continue
		}
		if b.values[unit] == nil {
			b.units = append(b.units, unit)
		}
		b.values[unit] = append(b.values[unit], value)
	}
	return ok
}

// withoutEvents returns the text that the events of go test -json carry. Packages
// run side by side, and one line may be split over several events.
func withoutEvents(text string) string {
	var plain strings.Builder
	var packages []string
	outputs := map[string]*bytes.Buffer{}
	for line := range strings.Lines(text) {
		var event struct{ Action, Package, Output string }
		if !strings.HasPrefix(strings.TrimSpace(line), "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			plain.WriteString(line)
			continue
		}
		if outputs[event.Package] == nil {
			outputs[event.Package], packages = new(bytes.Buffer), append(packages, event.Package)
		}
		outputs[event.Package].WriteString(event.Output)
	}
	for _, pkg := range packages {
		fmt.Fprintf(&plain, "\npkg: %s\n%s", pkg, outputs[pkg])
	}
	return plain.String()
}

// tidy returns the lines of the text, with all that is not of the format made
// empty. go test prints a benchmark's name before it runs, so whatever the
// benchmark prints parts the name from its values; tidy joins them again.
func (r *Results) tidy(text string) []string {
	const longestLine = 32 << 10
	lines := strings.Split(text, "\n")
	pending, failed := "", false // the name that has had no values yet
	doubtful := -1               // a line of it that may be a result, or only what it printed
	for i, line := range lines {
		line = strings.TrimSpace(line[:min(len(line), longestLine)])
		lines[i] = ""
		switch words, values := strings.Fields(line), valuesAtEnd(line); {
		case len(words) == 0:
		case isName(words[0]) && values != "" && !areValues(words[1:]):
			lines[i], pending = words[0]+" "+values, ""
		case isName(words[0]) && (len(words) == 1 || !isNumber(words[1]) || !strings.Contains(line, "/op") && !areValues(words[1:])):
			pending, doubtful = words[0], -1
		case isName(words[0]) && values == "" && !strings.Contains(line, "/op"):
			lines[i], pending, doubtful = line, words[0], i
		case isName(words[0]), strings.HasPrefix(line, "Benchmark") && areValues(words[1:]):
			lines[i], pending = line, ""
		case pending != "" && values != "":
			if lines[i], pending = pending+" "+values, ""; doubtful >= 0 {
				lines[doubtful] = ""
			}
		case words[0] == "pkg:" && pending != "" && doubtful < 0 && !strings.HasPrefix(lines[i-1], "goarch:"): // the benchmark printed it
		case words[0] == "Unit" && strings.Contains(line, "="), words[0] == "pkg:", slices.Contains(machineKeys(), strings.TrimSuffix(words[0], ":")):
			lines[i] = line
		case words[0] == "FAIL", words[0] == "ok", words[0] == "PASS":
			pending, failed = "", failed || words[0] == "FAIL"
		}
	}
	if failed {
		r.warn("failed", "%s is of a run that failed, so it may lack results", r.name)
	}
	return lines
}

// valuesAtEnd returns the "ITERATIONS VALUE UNIT..." with which go test ends a line,
// or "". It puts a tab before each value, which tells those from what a benchmark prints.
func valuesAtEnd(line string) string {
	fields := strings.Split(line, "\t")
	first := len(fields)
	for ; first > 1; first-- {
		if words := strings.Fields(fields[first-1]); len(words) != 2 || !isNumber(words[0]) {
			break
		}
	}
	before, values := fields[first-1], strings.Join(fields[first:], " ")
	iterations := before[len(strings.TrimRight(before, "0123456789")):]
	if iterations == "" || !strings.Contains(values, "/op") {
		return ""
	}
	return iterations + " " + values
}

// isName tells a benchmark from a word such as "Benchmarking", by go test's rule.
func isName(word string) bool {
	rest, ok := strings.CutPrefix(word, "Benchmark")
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}

// areValues reports whether the words have the shape "ITERATIONS VALUE UNIT...".
func areValues(words []string) bool {
	return len(words) >= 3 && len(words)%2 == 1 && isNumber(words[0]) && isNumber(words[1])
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789+-.,eE") == "" }

func (r *Results) hasPackages() bool {
	return slices.ContainsFunc(r.benchmarks, func(b *benchmark) bool { return b.pkg != "" })
}

// repeatsAName reports whether several packages have a benchmark of one name.
func (r *Results) repeatsAName() bool {
	names := map[string]bool{}
	for _, b := range r.benchmarks {
		names[b.name] = true
	}
	return len(names) < len(r.benchmarks)
}

func (r *Results) onlyPackage() string {
	return r.common(func(b *benchmark) string { return b.pkg })
}

// suffix returns the "-8" that all names end with, or "".
func (r *Results) suffix() string {
	return r.common(func(b *benchmark) string {
		const mostProcessors = 512 // a larger number is a size
		stem := strings.TrimRight(b.name, "0123456789")
		if processors, err := strconv.Atoi(b.name[len(stem):]); err == nil && processors <= mostProcessors && strings.HasSuffix(stem, "-") {
			return b.name[len(stem)-1:]
		}
		return ""
	})
}

// common returns what all benchmarks have, or "".
func (r *Results) common(property func(*benchmark) string) string {
	first := property(r.benchmarks[0])
	if slices.ContainsFunc(r.benchmarks, func(b *benchmark) bool { return property(b) != first }) {
		return ""
	}
	return first
}
