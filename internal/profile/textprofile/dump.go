package textprofile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/sys/logtext"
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
	mixing     mixing

	// The stack that is being read.
	section section
	current goroutine
	header  int // the number of its line
	depth   int
	labels  []profile.Label
	inlined []profile.Line // frames that wait for the function they were inlined into

	call     call
	callLine int    // the number of the line of call, until its position is read
	unknown  string // the previous line, if it was not understood

	afterBlank, callAfterBlank bool
}

// parseDump adds up the sources of a log.
func parseDump(sources []logtext.Text) (*profile.Profile, error) {
	p := dumpParser{builder: newBuilder(countHeader("goroutine"), true), seen: map[int64]int{}}
	for _, source := range sources {
		p.mixing, p.nextThread = mixing{}, false
		for number, line := range source.Lines {
			p.read(number, line)
			if p.depth > limit.Depth {
				return nil, fmt.Errorf("line %d: %w", number, limit.TooDeep())
			}
		}
		p.endStack()
		p.endDump()
		if err := p.mixing.err(); err != nil {
			return nil, err
		}
	}
	return p.finish(), nil
}

// mixing gathers the signs that several dumps were printed at once. Each alone
// has other causes, such as a line that a log has lost.
type mixing struct {
	repeat int // the first line that has a goroutine again
	abrupt int // how often such a line broke into a stack
	broken int // frames that lack a half or a goroutine, and goroutines that lack frames
}

func (m mixing) err() error {
	if m.repeat == 0 || m.broken == 0 || m.broken+m.abrupt < 2 {
		return nil
	}
	return fmt.Errorf("line %d begins a second dump whose lines are mixed with the first's, and no prefix says whose each is; "+
		"save the log of each process by itself, or with its name before each line", m.repeat)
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
		p.startGoroutine(number, header, afterBlank)
		return
	}
	if call, ok := parseCall(line); ok {
		if p.callLine > 0 && p.section == ownStack {
			p.mixing.broken++
		}
		p.dropCall()
		p.call, p.callLine, p.callAfterBlank = call, number, afterBlank
		return
	}
	marker := markerFrame(line)
	switch position, isPosition := parsePosition(line); {
	case marker != "":
		p.addMarker(marker)
	case isPosition && p.callLine > 0:
		if afterBlank && !p.callAfterBlank {
			p.mixing.broken++
		}
		p.addFrame(position)
	case isPosition && position.hasPC && unknown != "": // C functions are printed without arguments
		p.defects.clearLastSuspect()
		p.call, p.callLine = call{function: strings.TrimLeft(unknown, blanks)}, number-1
		p.addFrame(position)
	case isPosition && position.hasOffset && p.section != otherStack:
		p.defects.add(number, "is a position without a function, and is left out")
		if p.section == ownStack {
			p.mixing.broken++
		}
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
	case lastWord == "-----":
		p.endStack()
		p.nextThread = true
	case afterBlank && p.callLine == 0:
		p.endStack()
	case p.section == ownStack:
		p.defects.suspect(number)
		p.unknown = line
	}
}

func (p *dumpParser) startGoroutine(number int, header goroutineHeader, afterBlank bool) {
	isAbrupt := p.section == ownStack && !afterBlank
	if isAbrupt && p.depth == 0 {
		p.mixing.broken++
	}
	p.endStack()
	if header.id == 0 { // the scheduler's stack of a thread
		p.section = otherStack
		return
	}
	// Under GOTRACEBACK=crash, each thread prints again the goroutine that it runs.
	if place, again := p.seen[header.id]; again && !p.nextThread && !p.goroutines[place].unavailable {
		p.defects.add(number, "has goroutine %d again, so a further dump begins near it; the dumps are added up", header.id)
		p.endDump()
		p.mixing.repeat = cmp.Or(p.mixing.repeat, number)
		if isAbrupt {
			p.mixing.abrupt++
		}
	}
	p.section, p.nextThread, p.depth, p.header = ownStack, false, 0, number
	p.current, p.labels = goroutine{id: header.id}, header.allLabels()
}

func (p *dumpParser) addFrame(at position) {
	number := p.callLine
	p.callLine = 0
	if p.section == betweenStacks {
		p.defects.add(number, "is a frame outside any goroutine, and is left out")
		p.section = otherStack // one report will do for this stack
		if len(p.seen) > 0 {
			p.mixing.broken++
		}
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
	p.dropCall()
	if p.section != ownStack {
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
		if p.depth == 0 {
			p.defects.add(p.header, "begins a goroutine that has no frames")
		}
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
