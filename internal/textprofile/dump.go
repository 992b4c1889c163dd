package textprofile

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/hotpath/internal/limit"
	"example.com/hotpath/internal/profile"
)

// A goroutine is one entry of a dump.
type goroutine struct {
	id          int64
	stack       []profile.LocationID
	labels      profile.LabelSetID
	unavailable bool // it was running, so its stack could not be printed
}

// A section says whose frames are being read.
type section int

const (
	betweenStacks section = iota
	ownStack
	otherStack // an ancestor's or a thread's, which is no goroutine to count
)

// A dumpParser reads what the runtime prints for debug=2, a panic or SIGQUIT.
type dumpParser struct {
	builder
	goroutines []goroutine
	seen       map[int64]int // the place in goroutines of each id in this dump
	nextThread bool          // a crash has moved on to the stack of another thread

	// The stack that is being read.
	section section
	prefix  logPrefix
	current goroutine
	depth   int
	labels  []profile.Label
	inlined []profile.Line // frames that wait for the function they were inlined into

	call       call
	callLine   int    // the number of the line of call, until its position is read
	unknown    string // the previous line, if it was not understood
	afterBlank bool
}

func parseDump(text lines) (*profile.Profile, error) {
	p := dumpParser{builder: newBuilder(countHeader("goroutine"), true), seen: map[int64]int{}}
	for number, line := range text {
		if p.read(number, line); p.depth > limit.Depth {
			return nil, fmt.Errorf("line %d: %w", number, limit.TooDeep())
		}
	}
	p.endStack()
	p.endDump()
	return p.finish(), nil
}

// endDump counts the goroutines, now that none can be printed again.
func (p *dumpParser) endDump() {
	for _, g := range p.goroutines {
		p.Sample(g.stack, []int64{1}, g.labels)
	}
	p.goroutines, p.seen = p.goroutines[:0], map[int64]int{}
}

func (p *dumpParser) read(number int, line string) {
	if line == "" {
		p.afterBlank = true // it ends no stack by itself, as pasting can double line ends
		return
	}
	afterBlank, unknown := p.afterBlank, p.unknown
	p.afterBlank, p.unknown = false, ""

	if header, ok := parseGoroutineHeader(line); ok {
		p.startGoroutine(number, header)
		return
	}
	if call, ok := parseCall(line, p.prefix); ok {
		p.dropCall()
		p.call, p.callLine = call, number
		return
	}
	marker := markerFrame(line)
	switch position, isPosition := parsePosition(line, p.call.prefixWords); {
	case marker != "":
		p.addMarker(marker)
	case isPosition && p.callLine > 0:
		p.addFrame(position)
	case isPosition && position.hasPC && unknown != "": // C functions are printed without arguments
		p.defects.clearLastSuspect()
		words := p.call.prefixWords
		p.call, p.callLine = call{function: skipWords(unknown, words), prefixWords: words}, number-1
		p.addFrame(position)
	case isPosition && position.hasOffset && p.section != otherStack:
		p.defects.add(number, "is a position without a function, and is left out")
	default:
		p.readOther(number, line, afterBlank)
	}
}

// readOther reads a line that is no part of a goroutine.
func (p *dumpParser) readOther(number int, line string, afterBlank bool) {
	_, _, likeHeader := findGoroutineHeader(line)
	_, isHeading := parseHeading(line)
	switch _, lastWord := cutLastWord(line); {
	case strings.Contains(line, "[originating from goroutine "), strings.HasSuffix(line, "runtime stack:"):
		p.endStack()
		p.section = otherStack
	case likeHeader, isHeading:
		p.endStack()
		p.defects.add(number, "begins a goroutine or a profile that cannot be read with this dump, and is left out")
	case p.prefix.trim(lastWord) == "-----":
		p.endStack()
		p.nextThread = true
	case p.isBarePrefix(line):
		p.afterBlank = true
	case afterBlank && p.callLine == 0:
		p.endStack()
	case p.section == ownStack:
		p.defects.suspect(number)
		p.unknown = line
	}
}

// isBarePrefix reports whether line is an empty line in a log.
func (p *dumpParser) isBarePrefix(line string) bool {
	return countWords(line) <= min(p.prefix.words, p.call.prefixWords)
}

func (p *dumpParser) startGoroutine(number int, header goroutineHeader) {
	p.endStack()
	p.prefix = newLogPrefix(header.prefix)
	p.call.prefixWords = p.prefix.words
	if header.id == 0 { // the scheduler's stack of a thread
		p.section = otherStack
		return
	}
	// Under GOTRACEBACK=crash, each thread prints again the goroutine that it runs.
	if place, again := p.seen[header.id]; again && !p.nextThread && !p.goroutines[place].unavailable {
		p.defects.add(number, "has goroutine %d again, so a further dump begins near it; the dumps are added up", header.id)
		p.endDump()
	}
	p.section, p.nextThread, p.depth = ownStack, false, 0
	p.current, p.labels = goroutine{id: header.id}, header.allLabels()
}

func (p *dumpParser) addFrame(at position) {
	number := p.callLine
	p.callLine = 0
	if p.section == betweenStacks {
		p.defects.add(number, "is a frame outside any goroutine, and is left out")
		p.section = otherStack // one report will do for this stack
	}
	if p.section == otherStack {
		return
	}
	p.defects.reportSuspects()
	switch {
	case p.call.isCreator:
		p.labels = append(p.labels,
			profile.Label{Key: labelCreator, Text: p.call.function},
			profile.Label{Key: labelCreatedAt, Text: at.file + ":" + strconv.FormatInt(at.line, 10)})
		p.endStack()
	case p.call.function == "runtime.goexit": // other profiles leave it out too
	default:
		p.inlined, p.depth = append(p.inlined, p.goLine(p.call.function, at.file, at.line)), p.depth+1
		if !p.call.noArguments || at.hasOffset {
			p.endLocation()
		}
	}
}

func (p *dumpParser) addMarker(name string) {
	if p.dropCall(); p.section != ownStack {
		return
	}
	p.defects.reportSuspects()
	p.endLocation()
	p.current.stack = append(p.current.stack, p.location(0, p.goLine(name, "", 0)))
	p.current.unavailable, p.depth = name == unavailableFrame, p.depth+1
}

func (p *dumpParser) endLocation() {
	if len(p.inlined) > 0 {
		p.current.stack = append(p.current.stack, p.location(0, p.inlined...))
		p.inlined = p.inlined[:0]
	}
}

// dropCall forgets a call that no position followed.
func (p *dumpParser) dropCall() {
	if p.callLine > 0 && p.section == ownStack {
		p.defects.add(p.callLine, "is a call without a file and line, and is left out")
	}
	p.callLine = 0
}

func (p *dumpParser) endStack() {
	p.dropCall()
	p.defects.forgetSuspects()
	if p.section == ownStack {
		p.endLocation()
		p.current.labels = p.LabelSet(profile.NewLabelSet(p.labels...))
		if place, again := p.seen[p.current.id]; !again {
			p.seen[p.current.id] = len(p.goroutines)
			p.goroutines = append(p.goroutines, p.current)
		} else if !p.current.unavailable {
			p.goroutines[place] = p.current
		}
	}
	p.section = betweenStacks
}
