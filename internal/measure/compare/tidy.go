package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hotpath/internal/sys/logtext"
)

// This file finds the results in all that go test and the benchmarks have printed.

// sources returns the output of each run that is in a log, or else the text.
func sources(text string) []logtext.Text {
	all, isTorn := splitRuns(text, logtext.ByName)
	if isTorn {
		all, _ = splitRuns(text, logtext.Never)
	}
	return all
}

// splitRuns also reports whether it has torn the lines that head a run apart.
func splitRuns(text string, split logtext.Split) (all []logtext.Text, isTorn bool) {
	isBody := func(line string) bool { return findName(line) >= 0 || strings.Contains(line, "/op") }
	// What a benchmark prints may stand before its name or before "goos:", but not
	// before the line after that. So that shows best what is the log's.
	log := logtext.Unwrap(logtext.NewText(text), logtext.Format{Clues: []string{"goarch: "}, Start: findGoarch, IsBody: isBody, Split: split})
	all = log.Sources
	for _, other := range log.Others {
		rest := logtext.Unwrap(other, logtext.Format{Clues: []string{"Benchmark"}, IsBody: isBody, Split: split, Start: func(line string) (int, bool) {
			at := findName(line)
			return at, at >= 0
		}})
		all = append(all, rest.Sources...)
		isTorn = isTorn || len(log.Sources) > 0 && slices.ContainsFunc(rest.Sources, hasHeading)
	}
	return all, isTorn
}

func hasHeading(text logtext.Text) bool {
	for _, line := range text.Lines {
		if key, _, _ := strings.Cut(strings.TrimSpace(line), ": "); key == "goos" || key == "pkg" || key == "cpu" {
			return true
		}
	}
	return false
}

func findGoarch(line string) (at int, ok bool) {
	at = strings.LastIndex(line, "goarch: ")
	return at, at >= 0 && strings.Trim(line[at+len("goarch: "):], "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// findName returns where in line go test has printed a benchmark's name to begin
// a result, or -1. Such a name is followed by a tab or by values. Without either
// it has its count of processors, if the line's end was trimmed.
func findName(line string) int {
	const mostTries = 8 // which keeps the time in step with the line's length

	found, at := -1, 0
	for range mostTries {
		next := strings.Index(line[at:], "Benchmark")
		if next < 0 {
			break
		}
		at += next
		name, rest := line[at:], ""
		if end := strings.IndexAny(name, " \t"); end >= 0 {
			name, rest = name[:end], name[end:]
		}
		hasTab := strings.HasPrefix(strings.TrimLeft(rest, " "), "\t")
		switch {
		case !isName(name) || strings.Contains(name, `"`) && strings.Contains(line[:at], `"`):
		case hasTab && !strings.Contains(rest, "Benchmark"), areValues(strings.Fields(rest)):
			return at
		case hasTab, rest == "" && strings.HasSuffix(strings.TrimRight(name, "0123456789"), "-") && !strings.HasSuffix(line[:at], ": "):
			found = at
		}
		at += len(name)
	}
	return found
}

// A tidyText has the lines of a run, with all that is not of the format made empty.
type tidyText struct {
	lines    []string
	numbers  []int    // of each line in the input
	unpaired []string // what is wrong with each name without values, or values without a name
	failed   bool
}

func (t *tidyText) describe(i int, fault string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(t.lines[i], "\t", " "), " ")
	return fmt.Sprintf("line %d, %s: %s", t.numbers[i], name, fault)
}

// tidy joins names and values. go test prints a benchmark's name before it runs,
// so whatever the benchmark prints parts the two.
func tidy(text logtext.Lines) *tidyText {
	const longestLine = 32 << 10
	t := new(tidyText)
	pending, pendingLine := "", 0 // the name that has had no values yet, and its line if values are due
	doubtful := -1                // a line of it that may be a result, or only what it printed
	hasCrashed := false           // a test binary that is run without go test prints no FAIL then
	expect := func(name string, line int) {
		if pendingLine > 0 && doubtful < 0 {
			t.unpaired = append(t.unpaired, fmt.Sprintf("line %d, %s: no values follow the name", pendingLine, pending))
		}
		pending, pendingLine, doubtful = name, line, -1
	}
	for number, line := range text {
		if len(line) > longestLine { // the name is at one end, and the values at the other
			line = line[:longestLine/2] + " " + line[len(line)-longestLine/2:]
		}
		dueLine := 0
		if at := findName(line); at >= 0 {
			if line = line[at:]; strings.Contains(line, "\t") { // under -v, a name alone is only a title
				dueLine = number
			}
		}
		line = strings.TrimSpace(line)
		kept := ""
		switch words, values := strings.Fields(line), valuesAtEnd(line); {
		case len(words) == 0:
		case isName(words[0]) && values != "":
			kept = words[0] + " " + values
			expect("", 0)
		case isName(words[0]) && (len(words) == 1 || !isNumber(words[1]) || !strings.Contains(line, "/op") && !areValues(words[1:])):
			if dueLine > 0 || pendingLine == 0 || len(words) == 1 {
				expect(words[0], dueLine)
			}
		case isName(words[0]) && !strings.Contains(line, "/op"):
			expect(words[0], dueLine)
			kept, doubtful = line, len(t.lines)
		case isName(words[0]), strings.HasPrefix(line, "Benchmark") && areValues(words[1:]):
			kept = line
			expect("", 0)
		case pending != "" && (values != "" || areValues(words) && strings.Contains(line, " ns/op")):
			if values == "" { // its tabs have become spaces
				values = line
			}
			if doubtful >= 0 {
				t.lines[doubtful] = ""
			}
			kept, pending, pendingLine = pending+" "+values, "", 0
		case values != "":
			t.unpaired = append(t.unpaired, fmt.Sprintf("line %d: no benchmark's name stands before the values", number))
		case words[0] == "pkg:" && pending != "" && doubtful < 0 && !strings.HasPrefix(t.lines[len(t.lines)-1], "goarch:"): // the benchmark printed it
		case words[0] == "Unit" && strings.Contains(line, "="), words[0] == "pkg:", slices.Contains(machineKeys(), strings.TrimSuffix(words[0], ":")):
			kept = line
		case words[0] == "FAIL", words[0] == "ok" && len(words) > 2, line == "PASS":
			t.failed, hasCrashed = t.failed || words[0] == "FAIL", false
			expect("", 0)
		}
		hasCrashed = hasCrashed || strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "[running]:")
		t.failed = t.failed || strings.Contains(line, "--- FAIL: ") // the log may end before the last word
		if strings.Contains(line, "--- FAIL") || strings.Contains(line, "--- SKIP") {
			pendingLine = 0
		}
		t.lines, t.numbers = append(t.lines, kept), append(t.numbers, number)
	}
	expect("", 0)
	t.failed = t.failed || hasCrashed
	return t
}

// valuesAtEnd returns the "ITERATIONS VALUE UNIT..." with which go test ends a line,
// or "". It puts a tab before each value, which tells those from what a benchmark prints.
func valuesAtEnd(line string) string {
	fields := strings.Split(line, "\t")
	first := len(fields)
	for ; first > 1; first-- {
		if words := strings.Fields(fields[first-1]); len(words) != 2 || !isFloat(words[0]) || isFloat(words[1]) {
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

// isNumber allows for a spelling that is an error later, such as "1,5".
func isNumber(word string) bool {
	return strings.Trim(word, "0123456789+-.,eE") == "" && strings.ContainsAny(word, "0123456789")
}

func isFloat(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil
}
