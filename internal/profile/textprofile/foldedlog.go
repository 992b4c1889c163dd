package textprofile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/logtext"
)

// This file finds folded stacks in a log. They have no heading to show where the
// log's prefix ends, and a root's name may hold spaces and digits as a prefix does.

// stacksInLog returns the stacks that text holds if it is a log, and else the text.
func stacksInLog(text logtext.Text, faults *defects) logtext.Lines {
	unwrap := func(text logtext.Text, start func(root string) int) logtext.Log {
		return logtext.Unwrap(text, logtext.Format{
			Clues: []string{";"},
			Start: func(line string) (int, bool) {
				root, ok := cutRoot(line)
				return start(root), ok
			},
			IsBody: func(line string) bool { _, ok := cutRoot(line); return ok },
		})
	}
	quoted := unwrap(text, func(string) int { return 0 })
	faults.addCut(quoted)
	isLog := quoted.IsWrapped
	var lines []numberedLine
	for _, source := range quoted.Sources {
		sources := []logtext.Text{source}
		if start := findRootStart(source.Lines, faults); start != nil {
			isLog, sources = true, unwrap(source, start).Sources
		}
		if !isLog {
			break
		}
		for _, source := range sources {
			lines = append(lines, stackBlock(source.Lines, faults)...)
		}
	}
	if len(lines) == 0 {
		return text.Lines
	}
	if len(lines) == 1 && countLines(text.Lines) > 1 { // any log may have one line that passes for a stack
		lines = nil
	}
	slices.SortStableFunc(lines, func(a, b numberedLine) int { return cmp.Compare(a.number, b.number) })
	return func(yield func(int, string) bool) {
		for _, l := range lines {
			if !yield(l.number, l.text) {
				return
			}
		}
	}
}

func countLines(text logtext.Lines) (n int) {
	for _, line := range text {
		if line != "" {
			n++
		}
	}
	return n
}

type numberedLine struct {
	number int
	text   string
}

// cutRoot returns all before the first call of a line that is surely a stack.
// Prose has a space after a semicolon.
func cutRoot(line string) (root string, ok bool) {
	root, calls, _ := strings.Cut(line, ";")
	if calls == "" || isBlank(calls[0]) {
		return "", false
	}
	_, word := cutLastWord(calls)
	return root, len(word) < len(calls) && word != "" && isDigit(word[len(word)-1]) && (isDigit(word[0]) || word[0] == '-')
}

// findRootStart returns a function that finds the end of a log's prefix in a
// root, or nil if the stacks have no prefix.
func findRootStart(text logtext.Lines, faults *defects) func(root string) int {
	var marks *logMarks
	var first numberedLine
	var shared []string // the words that all roots begin with after their marks
	stacks, marked, named, stamped, wordy := 0, 0, 0, 0, 0
	for number, line := range text {
		root, ok := cutRoot(line)
		if !ok {
			continue
		}
		// Once a stack has had no mark, only a time can count. This spares plain stacks the patterns.
		allMarked := marked == stacks
		_, minutes, _ := strings.Cut(root, ":")
		mayHaveTime := len(minutes) > 2 && minutes[2] == ':'
		mayHaveMark := allMarked && strings.ContainsAny(root, blanks+":")
		stacks++
		if !mayHaveTime && !mayHaveMark {
			continue
		}
		if marks == nil {
			marks = newLogMarks()
		}
		if marks.stamp.MatchString(root) {
			stamped++
		}
		end := marks.end(root)
		if end == 0 {
			continue
		}
		if marks.names.FindString(root) == root[:end] && !marks.sure.MatchString(root[:end]) {
			named++
		}
		words := strings.Fields(root[end:])
		marked++
		if marked == 1 {
			first, shared = numberedLine{number, root}, words
		}
		if len(words) > 1 {
			wordy++
		}
		n := 0
		for n < min(len(shared), len(words)-1) && areAlike(shared[n], words[n]) && !isDigit(words[n+1][0]) {
			n++
		}
		shared = shared[:n]
	}
	if marked == 0 || marked < stacks && stamped == 0 {
		return nil
	}
	if named == stacks && stamped == 0 && !otherLineBeginsLike(first.text, text) {
		faults.add(first.number, "and the stacks after it begin with a word such as %s, which is kept in the root's name; "+
			"remove it if it is a log's prefix", quote(first.text[:marks.end(first.text)]))
		return nil
	}
	if marked < stacks { // a logger stamps only the first line of a message
		return func(root string) int {
			if marks.stamp.MatchString(root) {
				return marks.end(root)
			}
			return 0
		}
	}
	start := func(root string) int {
		rest := root[marks.end(root):]
		for range shared {
			_, rest = cutFirstWord(rest)
		}
		return len(root) - len(rest)
	}
	if end := start(first.text); wordy == stacks || !marks.sure.MatchString(first.text[:end]) {
		faults.add(first.number, "and the stacks after it seem to be in a log, but nothing shows where its prefix ends; "+
			"%s is taken for the prefix, and %s for the root", quote(first.text[:end]), quote(first.text[end:]))
	}
	return start
}

// areAlike reports whether two words may be the same field of a prefix.
func areAlike(a, b string) bool {
	return a == b || isDigit(a[0]) && isDigit(b[0]) || logtext.IsLevel(a) && logtext.IsLevel(b)
}

// logMarks are what a log puts before a line, and a profiler seldom in a name.
type logMarks struct {
	stamp *regexp.Regexp // a time or a caller at the start of a line
	sure  *regexp.Regexp // a time, or a bar
	names *regexp.Regexp // "[name] " and "name: ", with which a root may begin as well
	any   *regexp.Regexp // all up to the last mark that a name follows
}

func newLogMarks() *logMarks {
	const (
		clock   = `\d:\d\d:\d\d`
		sure    = clock + `|\b\d{10,}\b|\s\|`
		group   = `\[[^\]]*\]`
		leading = `(?:` + group + `|\+?\d+\.\d+s?|#\d+|\d{4}[-/]\d\d[-/]\d\d|\S+:)\s+` // a source, seconds, a step, a date, a name
		closing = `(?:(?:\S+\s+)*?(?:\S+[:|]|` + group + `|[|>-])\s+)*`
	)
	return &logMarks{
		stamp: regexp.MustCompile(`^\W?(?:[\d/.-]+[ T])?\d?` + clock + `|^\s*\S+\.go:\d+: `),
		sure:  regexp.MustCompile(sure),
		names: regexp.MustCompile(`^\s*(?:(?:\[[^\]]*\pL[^\]]*\]|\S*[^\s\d]:|[^\s:]+:)\s+)+`),
		any: regexp.MustCompile(`^(?:.*(?:` + sure + `)\S*\s+` + closing + `|.*\S\t\s*|\s*(?:` +
			leading + `)+|(?:[^\s:]+:)?\d+:)([^\s\d].*|\d.*\pL.*)$`),
	}
}

// end returns where the marks in root end, or 0.
func (m *logMarks) end(root string) int {
	if match := m.any.FindStringSubmatchIndex(root); match != nil {
		return match[2]
	}
	return 0
}

// otherLineBeginsLike reports whether a line that is no stack begins as root does,
// with the same word or with a bracket.
func otherLineBeginsLike(root string, text logtext.Lines) bool {
	name, _ := cutFirstWord(root)
	for _, line := range text {
		first, _ := cutFirstWord(line)
		_, last := cutLastWord(line)
		isAlike := first == name || name[0] == '[' && strings.HasPrefix(first, "[")
		if _, isCount := parseCount(last); isAlike && !isCount {
			return true
		}
	}
	return false
}

// stackBlock returns the stacks among the other lines of a log. Those may end in
// a number too, so a stack of one frame must be one word or the root of another,
// and stand among the rest.
func stackBlock(text logtext.Lines, faults *defects) (block []numberedLine) {
	roots := map[string]bool{"": true}
	for _, line := range text {
		if root, ok := cutRoot(line); ok {
			roots[strings.TrimSpace(root)] = true
		}
	}
	var run []numberedLine // of lines that end in a number
	hasCalls := false
	endRun := func() {
		for _, l := range run {
			frames, _ := cutLastWord(l.text)
			frames = strings.TrimSpace(frames)
			_, isStack := cutRoot(l.text)
			isName := countWords(frames) == 1 && !strings.HasSuffix(frames, ":")
			switch {
			case isStack, hasCalls && isName, roots[frames] && (hasCalls || frames != ""):
				block = append(block, l)
			case hasCalls:
				faults.add(l.number, "ends in a number, but is taken for a line of the log and not a stack, and is left out")
			}
		}
		run, hasCalls = run[:0], false
	}
	gap := 0 // the first line since the last stack that is none
	for number, line := range text {
		_, isStack := cutRoot(line)
		_, word := cutLastWord(line)
		if _, isCount := parseCount(word); isStack || isCount {
			if isStack && gap > 0 {
				faults.add(gap, "does not end in a count, and is left out")
				gap = 0
			}
			run, hasCalls = append(run, numberedLine{number, line}), hasCalls || isStack
		} else if line != "" {
			endRun()
			if len(block) > 0 {
				gap = cmp.Or(gap, number)
			}
		}
	}
	endRun()
	return block
}
