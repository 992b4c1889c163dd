package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Discover returns the full names of the benchmarks that match. Sub-benchmarks
// exist only once their parent runs, so it runs each for one iteration. It also
// returns the longest that one took, with its set-up.
func (b TestBinary) Discover(ctx context.Context, pattern string) (names []string, longest time.Duration, err error) {
	args := []string{"-test.bench=" + pattern, "-test.benchtime=1x"}
	output := new(transcript)
	err = b.follow(ctx, b.benchCommand(ctx, nil, args...), output)
	if failure, ok := errors.AsType[*runError](err); ok && failure.culprit == "" {
		failure.culprit = b.findCulprit(ctx, args, output, failure.isLate)
	}
	if err != nil {
		return nil, 0, err
	}
	for _, candidates := range readings(output.printed, runtime.GOMAXPROCS(0)) {
		// Where there is a doubt, the right name is the one that runs.
		last := len(candidates) - 1
		i := slices.IndexFunc(candidates[:last], func(name string) bool {
			_, err := b.runOne(ctx, nil, name, "1x")
			return !errors.Is(err, ErrDidNotRun)
		})
		if i < 0 {
			i = last
		}
		names = append(names, candidates[i])
	}
	return names, output.longest, ctx.Err()
}

// readings returns the names that each header may stand for. It may begin with a
// benchmark's own output, and "-8" may be part of the name if GOMAXPROCS is 1.
func readings(headers []string, usualProcs int) (list [][]string) {
	if len(headers) == 0 {
		return nil
	}
	_, procs := cutProcs(headers[0])
	hasSuffix := !slices.ContainsFunc(headers, func(header string) bool { return !strings.HasSuffix(header, "-"+procs) })
	isSure := usualProcs > 1 && procs == strconv.Itoa(usualProcs)
	for _, header := range headers {
		var names []string
		for i := range header {
			// After a slash it is most likely a sub-benchmark that is named so.
			if !strings.HasPrefix(header[i:], "Benchmark") || i > 0 && header[i-1] == '/' {
				continue
			}
			if bare, _ := cutProcs(header[i:]); hasSuffix {
				names = append(names, bare)
			}
			if !hasSuffix || !isSure && strings.Contains(header[i:], "/") {
				names = append(names, header[i:])
			}
		}
		list = append(list, names[max(0, len(names)-mostReadings):])
	}
	return list
}

const mostReadings = 8

// findCulprit returns the benchmark in which a run crashed or was ended, or "". A name is
// printed only after the first iteration, so it takes another run, with -test.v.
func (b TestBinary) findCulprit(ctx context.Context, args []string, first *transcript, isLate bool) string {
	output, env := new(transcript), []string{"GOMAXPROCS=1"} // or the next benchmark starts while a panic unwinds
	if isLate {
		env = nil
		// All before the culprit were quicker than this. It is not known how long the tests take to start.
		const least, toStart = 2 * time.Second, 20 * time.Second
		head := min(b.Patience.total(), toStart)
		b.Patience = Patience{Limit: min(b.Patience.total(), max(least, 3*first.longest))}
		output.waited.Store(-int64(head))
	}
	err := b.follow(ctx, b.benchCommand(ctx, env, append(args, "-test.v=test2json")...), output)
	if failure, ok := errors.AsType[*runError](err); !ok || failure.isLate != isLate {
		return ""
	} else if isLate && len(output.printed) < len(first.printed) { // it was ended too early
		return ""
	}
	return output.current
}

// List returns the benchmarks that a pattern may choose from, and runs none. So it does not know their sub-benchmarks.
func (b TestBinary) List(ctx context.Context, pattern string) (names []string, err error) {
	out, err := b.TestCommand(ctx, b.Toolchain, b.Path, "-test.list="+topLevel(pattern)).Output()
	if err != nil {
		return nil, cmp.Or(ctx.Err(),
			fmt.Errorf("listing the benchmarks of %s that match %s: %w", b.ImportPath, pattern, err))
	}
	for line := range strings.Lines(string(out)) {
		name := strings.TrimSpace(line)
		if strings.HasPrefix(name, "Benchmark") && name != gateBenchmark && token.IsIdentifier(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// topLevel cuts each alternative of a -bench pattern at its first slash. Those within brackets do not count.
func topLevel(pattern string) string {
	var top []rune
	depth, isCut, isEscaped := 0, false, false
	for _, r := range pattern {
		switch {
		case isEscaped:
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth == 0 && (r == '/' || r == '|'):
			isCut = r == '/'
		}
		isEscaped = r == '\\' && !isEscaped
		if !isCut {
			top = append(top, r)
		}
	}
	return cmp.Or(string(top), ".")
}

// WhyNothingRan tells a pattern that matches nothing from a lack of benchmarks.
func WhyNothingRan(ctx context.Context, binaries []TestBinary, pattern string) error {
	var names []string
	for _, b := range binaries {
		listed, err := b.List(ctx, ".")
		if err != nil {
			return err
		}
		names = append(names, listed...)
	}
	if len(names) == 0 {
		return ErrNoBenchmarks
	}
	if shown := 8; len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return fmt.Errorf("no benchmark that matches -bench %s runs without being skipped; there are %s",
		pattern, strings.Join(names, ", "))
}
