package textprofile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/sys/logtext"
)

// A foldedStack is a line such as "main;serve;read 12": frames from the root to
// the leaf, and a count.
type foldedStack struct {
	line   int
	frames string
	count  count
}

func parseFolded(text logtext.Text) (*profile.Profile, error) {
	var faults defects
	stacks, err := findStacks(stacksInLog(text, &faults), &faults)
	if err != nil {
		return nil, err
	}
	scale, err := chooseScale(stacks)
	if err != nil {
		return nil, err
	}
	if hasTwoCounts(stacks) {
		faults.add(stacks[0].line,
			"and all after it end in two numbers, as a difference of profiles does; the first is read as part of a name")
	}

	b := newBuilder(countHeader(scale.sampleType()), false)
	b.defects = faults
	locations := map[string]profile.LocationID{}
	var stack []profile.LocationID
	rounded := false
	for _, s := range stacks {
		stack = stack[:0]
		for name := range strings.SplitSeq(s.frames, ";") {
			if name = strings.TrimSpace(name); name == "" {
				continue
			}
			id, known := locations[name]
			if !known {
				id = b.location(0, profile.Line{Function: b.Function(foldedFunction(name))})
				locations[name] = id
			}
			stack = append(stack, id)
		}
		if len(stack) > limit.Depth {
			return nil, fmt.Errorf("line %d: %w", s.line, limit.TooDeep())
		}
		slices.Reverse(stack)
		value, exact := s.count.at(scale)
		if !exact && !rounded {
			rounded = true
			b.defects.add(s.line, "has more decimals than fit; counts are rounded to whole %s", scale.sampleType())
		}
		b.Sample(stack, []int64{value}, profile.NoLabels)
	}
	return b.finish(), nil
}

// foldedFunction gives a system name only to a mangled name. Demangling would
// strip the templates and parameters from any other, and so merge frames.
func foldedFunction(name string) profile.Function {
	if strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "__Z") || strings.HasPrefix(name, "_R") {
		return profile.Function{Name: name, SystemName: name}
	}
	return profile.Function{Name: name}
}

// findStacks returns the lines that are stacks. Nearly any text has a line that
// ends in a number, so it takes most of the lines to make the format.
func findStacks(text logtext.Lines, faults *defects) ([]foldedStack, error) {
	var (
		stacks    []foldedStack
		malformed error
		nearly    int // stacks whose count is written in some other way
		strays    int // lines that are neither stacks nor a title above them
	)
	size, err := limit.MaxSize()
	if err != nil {
		return nil, err
	}
	inHeader := false // of an HTTP reply, as "curl -i" prints it; its Content-Length would pass for a stack
	for number, line := range text {
		inHeader = inHeader && isHeaderField(line) || len(stacks) == 0 && isStatusLine(line)
		if line == "" || inHeader {
			continue
		}
		// A line of four bytes makes a stack of forty, and a list that grows is there twice.
		if limit.Size(2*len(stacks)) > size/limit.Size(unsafe.Sizeof(foldedStack{})) {
			return nil, size.Exceeded("in memory it takes")
		}
		frames, word := cutLastWord(line)
		count, ok := parseCount(word)
		switch {
		case isPrompt(line):
		case ok && (frames != "" || isBlank(line[0])): // a sample may have no frames
			stacks = append(stacks, foldedStack{number, strings.TrimSpace(frames), count})
		case strings.Contains(line, ";") && (len(stacks) > 0 || !strings.Contains(line, "; ")):
			if frames != "" && consistsOf(word, digits+",.'_%") {
				nearly++
			} else {
				strays++
			}
			if malformed == nil {
				malformed = fmt.Errorf(
					"line %d ends in %s, which is not a count; end each stack with a space and a number such as 1234.5",
					number, quote(word))
			}
		case len(stacks) > 0 || countWords(line) == 2 && isDigit(word[0]):
			strays++
			faults.add(number, "does not end in a count, and is left out")
		}
	}
	hasCalls := slices.ContainsFunc(stacks, func(s foldedStack) bool { return strings.Contains(s.frames, ";") })
	hasBareName := slices.ContainsFunc(stacks, func(s foldedStack) bool { return countWords(s.frames) == 1 })
	switch {
	case malformed != nil && (hasCalls || nearly > 0) && strays <= len(stacks)+nearly:
		return nil, malformed
	case hasCalls && strays <= len(stacks):
		return withoutTitle(stacks, faults), nil
	case hasBareName && strays == 0:
		return stacks, nil
	}
	return nil, ErrUnknownFormat
}

func isStatusLine(line string) bool {
	protocol, rest := cutFirstWord(line)
	status, _ := cutFirstWord(rest)
	version, isHTTP := strings.CutPrefix(protocol, "HTTP/")
	return isHTTP && consistsOf(version, digits+".") && len(status) == 3 && consistsOf(status, digits)
}

func isHeaderField(line string) bool {
	name, _ := cutFirstWord(line)
	return strings.HasSuffix(name, ":") && !strings.Contains(name, ";")
}

// isPrompt reports whether line is a comment or a fence of Markdown, or was typed at a shell.
func isPrompt(line string) bool {
	first, rest := cutFirstWord(line)
	if first == "#" || strings.HasPrefix(first, "```") {
		return true
	}
	if strings.Contains(line, ";") && !strings.Contains(line, "; ") { // as only a stack is written
		return false
	}
	// Python's environments put "(name)" before the prompt.
	if strings.HasPrefix(first, "(") && strings.HasSuffix(first, ")") && rest != "" {
		first, _ = cutFirstWord(rest)
	}
	line += " "
	switch {
	case first == "$" || first == "%" || first == ">" || first == "❯":
		return true
	case first == "PS" || strings.HasPrefix(first[1:], `:\`):
		return strings.Contains(line, ">")
	}
	return strings.Contains(first, "@") &&
		(strings.Contains(line, "$ ") || strings.Contains(line, "# ") || strings.Contains(line, "% "))
}

// withoutTitle deals with a first line such as "Profile of May 2024". It could as
// well be a stack of one frame, so whichever it is taken for, the user is told.
func withoutTitle(stacks []foldedStack, faults *defects) []foldedStack {
	first, rest := stacks[0], stacks[1:]
	asRoot := first.frames + ";"
	if strings.Contains(first.frames, ";") || countWords(first.frames) < 2 ||
		slices.ContainsFunc(rest, func(s foldedStack) bool { return strings.HasPrefix(s.frames, asRoot) }) {
		return stacks
	}
	if standsApart := rest[0].line > first.line+1; standsApart {
		faults.add(first.line, "is taken for a title, though it ends in a number, and is left out")
		return rest
	}
	faults.add(first.line, "is counted as a stack, as it ends in a number; remove it if it is a title")
	return stacks
}

func hasTwoCounts(stacks []foldedStack) bool {
	return len(stacks) > 1 && !slices.ContainsFunc(stacks, func(s foldedStack) bool {
		frames, word := cutLastWord(s.frames)
		_, isCount := parseCount(word)
		return frames == "" || !isCount
	})
}

// chooseScale returns the coarsest scale that keeps every fraction, or else the
// finest at which no sum overflows.
func chooseScale(stacks []foldedStack) (scale, error) {
	const maxTotal = 0.999 * math.MaxInt64 // with room for the error of a sum of floats

	var chosen scale
	var total float64
	for _, s := range stacks {
		total += math.Abs(s.count.float())
		for _, exact := s.count.at(chosen); !exact && chosen < finestScale; _, exact = s.count.at(chosen) {
			chosen++
		}
	}
	if total > maxTotal {
		return 0, errors.New("the counts add up to more than 9.2e18, which no profile holds; divide them by a common factor")
	}
	for total*float64(chosen.factor()) > maxTotal {
		chosen--
	}
	return chosen, nil
}
