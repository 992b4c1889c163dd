package compare

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"example.com/hotpath/internal/profile/textprofile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/unit"
)

// Results are the benchmarks of one file.
type Results struct {
	name       string
	benchmarks []*benchmark
	index      map[benchmarkKey]*benchmark
	units      Units
	machine    map[string]string
	isMixed    bool // one benchmark has runs of several machines
	failed     bool
	warnings   notice.Warnings
}

type benchmarkKey struct{ pkg, name string }

type benchmark struct {
	benchmarkKey
	units      []string // in the order of the input
	values     map[string][]float64
	iterations []float64
}

func machineKeys() []string { return []string{"goos", "goarch", "cpu"} }

// Read reads Go's benchmark text, or the output of go test -json. The name is for messages.
func Read(input io.Reader, name string) (*Results, error) {
	text, err := textprofile.ReadText(input)
	if err != nil {
		return nil, err
	}
	r := &Results{name: name, index: map[benchmarkKey]*benchmark{}, units: Units{}, machine: map[string]string{}}
	var damaged []string
	for _, source := range sources(text) {
		run := tidy(source.Lines)
		r.failed = r.failed || run.failed
		faults, err := r.addRun(run)
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, faults...)
	}
	switch {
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

// addRun returns what was wrong with the lines that stayed out.
func (r *Results) addRun(run *tidyText) (damaged []string, err error) {
	reader := benchfmt.NewReader(strings.NewReader(strings.Join(run.lines, "\n")), r.name)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			if _, line := record.Pos(); !r.add(record) {
				damaged = append(damaged, run.describe(line-1, "a value is not a finite number"))
			}
		case *benchfmt.SyntaxError:
			damaged = append(damaged, run.describe(record.Line-1, record.Msg))
		}
	}
	maps.Copy(r.units, Units(reader.Units()))
	return append(damaged, run.unpaired...), reader.Err()
}

func (r *Results) warn(code, format string, args ...any) {
	r.warnings.Add(code, format, args...)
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
	b.iterations, ok = append(b.iterations, float64(max(1, result.Iters))), true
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
