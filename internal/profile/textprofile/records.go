package textprofile

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/sys/logtext"
)

// A recordParser reads the debug=1 form of any of Go's profiles. After the
// heading, each record has a line of numbers and addresses, then perhaps labels,
// then a comment for each frame:
//
//	2 @ 0x43b125 0x46cd1f 0x4ac44a 0x46fd81
//	# labels: {"job":"nap"}
//	#	0x46cd1e	time.Sleep+0xbe	/go/src/runtime/time.go:188
//	#	0x4ac449	main.nap+0x29	/src/main.go:165
//
// The stack comes from the comments. The addresses that they leave out are the
// runtime's frames at either end, and have no names to show.
type recordParser struct {
	builder
	heading heading
	sum     int64 // to check heading.total

	magnitudes [4]float64 // of each sample type, to check for overflow

	cyclesPerSecond, samplingPeriod int64
	park                            uint64 // see findPark

	// The record that is being read.
	values       []int64 // empty before the first
	addresses    string
	addressCount int
	labels       []profile.Label
	frames       []namedFrame
}

// A namedFrame is the comment for a frame.
type namedFrame struct {
	address  uint64
	entry    uint64 // of the machine function, which inlined calls share with their caller
	function string // empty if the runtime did not know it
	file     string
	line     int64
}

// hasNamedFrames tells Go's text from the legacy formats that it imitates.
func hasNamedFrames(text logtext.Text) bool {
	for _, line := range fromStart(text) {
		if _, ok := parseNamedFrame(line); ok {
			return true
		}
	}
	return false
}

var errSecondProfile = errors.New("begins a second profile; put each in a file of its own")

// parseRecords adds up the sources of a log, of which the first has the heading h.
func parseRecords(h heading, sources []logtext.Text) (*profile.Profile, error) {
	p := recordParser{builder: newBuilder(h.header(), true)}
	for _, source := range sources {
		first, line := firstLine(fromStart(source))
		own, ok := parseHeading(line)
		if !ok || own.kind != h.kind || own.name != h.name {
			return nil, fmt.Errorf("line %d %w", first, errSecondProfile)
		}
		p.heading, p.sum, p.cyclesPerSecond, p.samplingPeriod = own, 0, 0, 0
		if h.isOfGoroutines() {
			p.park = findPark(fromStart(source), own.total)
		}
		if err := p.readSource(first, fromStart(source)); err != nil {
			return nil, err
		}
	}
	return p.finish(), nil
}

func (p *recordParser) readSource(first int, text logtext.Lines) error {
	isHeading := true
	for number, line := range text {
		if isHeading {
			isHeading = false
		} else if err := p.read(number, line); err != nil {
			return fmt.Errorf("line %d %w", number, err)
		}
		if err := p.checkLimits(); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	p.endRecord()
	p.defects.forgetSuspects()
	if p.heading.kind != contentionRecords && p.sum != p.heading.total {
		p.defects.add(first, "gives a total of %d, but the records add up to %d; the text may be cut short",
			p.heading.total, p.sum)
	}
	return nil
}

func (p *recordParser) checkLimits() error {
	if max(len(p.frames), p.addressCount) > limit.Depth {
		return limit.TooDeep()
	}
	for t, magnitude := range p.magnitudes[:len(p.values)] {
		if !profile.Fits(magnitude) {
			return profile.Overflow(p.SampleTypes[t], "copy the profile again, as Go wrote it")
		}
	}
	return nil
}

func (p *recordParser) read(number int, line string) error {
	if frame, ok := parseNamedFrame(line); ok {
		p.defects.reportSuspects()
		if len(p.values) == 0 {
			p.defects.add(number, "is a frame outside any record, and is left out")
		} else {
			p.frames = append(p.frames, frame)
		}
		return nil
	}
	if _, labels, found := strings.Cut(line, "# labels: "); found {
		var ok bool
		if p.labels, ok = parseLabels(labels); !ok {
			p.defects.add(number, "has labels that were not understood, and are left out")
		}
		return nil
	}
	_, isHeading := parseHeading(line)
	if _, isDump := parseGoroutineHeader(line); isHeading || isDump {
		return errSecondProfile
	}
	if numbers, addresses, found := cutRecord(line); found {
		return p.startRecord(number, numbers, addresses)
	}
	equals := strings.LastIndexByte(line, '=') + 1
	switch name, setting := line[:equals], line[equals:]; {
	case strings.HasSuffix(name, "cycles/second="):
		p.cyclesPerSecond, _ = parseDecimal(setting)
	case strings.HasSuffix(name, "sampling period="):
		p.samplingPeriod, _ = parseDecimal(setting)
	case strings.Contains(line, "#\t0x"):
		p.defects.add(number, "is a frame that was not understood, and is left out")
	case line != "":
		p.defects.suspect(number) // the memory statistics end a heap profile, so they pass
	}
	return nil
}

// cutRecord splits the first line of a record at its "@".
func cutRecord(line string) (numbers, addresses string, ok bool) {
	at := strings.LastIndexByte(line, '@')
	if at < 1 || !isBlank(line[at-1]) {
		return "", "", false
	}
	addresses = strings.TrimLeft(line[at+1:], blanks)
	return line[:at], addresses, addresses == "" || strings.HasPrefix(addresses, "0x")
}

func (p *recordParser) startRecord(number int, text, addresses string) error {
	p.endRecord()
	p.defects.reportSuspects()
	n, ok := p.parseNumbers(text)
	if !ok {
		return fmt.Errorf("is a record with the malformed numbers %s; copy the profile again, as Go wrote it", quote(text))
	}
	p.sum += n[0]
	p.addresses, p.addressCount, p.labels = addresses, strings.Count(addresses, "0x"), nil
	switch p.heading.kind {
	case countRecords:
		p.values = append(p.values[:0], n[0])
	case heapRecords:
		liveObjects, liveBytes := estimateHeap(n[0], n[1], p.heading.heapRate)
		allObjects, allBytes := estimateHeap(n[2], n[3], p.heading.heapRate)
		p.values = append(p.values[:0], allObjects, allBytes, liveObjects, liveBytes)
		if n[2] > 0 && n[3] >= n[2] {
			p.labels = []profile.Label{{Key: "bytes", Number: n[3] / n[2], Numeric: true}}
		}
	case contentionRecords:
		if p.cyclesPerSecond == 0 {
			return errors.New("counts cycles, but no line above it gives cycles/second; copy the profile from its start")
		}
		// Go has multiplied the numbers by the period already, as old releases did not.
		if p.samplingPeriod > 1 && n[1]%p.samplingPeriod != 0 {
			p.defects.add(number, "has a count that is no multiple of the sampling period; if an old Go wrote it, multiply all values by %d", p.samplingPeriod)
			p.samplingPeriod = 1
		}
		gigahertz := float64(p.cyclesPerSecond) / 1e9
		p.values = append(p.values[:0], n[1], int64(float64(n[0])/gigahertz))
	}
	for t, value := range p.values { // one that was too large to convert is at an end of the range
		p.magnitudes[t] += math.Abs(float64(value))
	}
	return nil
}

// parseNumbers reads a record's numbers from the end of text.
func (p *recordParser) parseNumbers(text string) (numbers [4]int64, ok bool) {
	for i := p.heading.kind.width() - 1; i >= 0; i-- {
		var word string
		text, word = cutLastWord(text)
		if numbers[i], ok = parseDecimal(strings.Trim(word, "[:]")); !ok {
			return numbers, false
		}
	}
	return numbers, text == ""
}

// parseNamedFrame reads "# ADDRESS FUNCTION+OFFSET FILE:LINE", or "# ADDRESS".
func parseNamedFrame(line string) (f namedFrame, ok bool) {
	if line, ok = strings.CutPrefix(strings.TrimLeft(line, blanks), "#"); !ok {
		return f, false
	}
	address, rest := cutFirstWord(line)
	if f.address, ok = parseHex(address); !ok || rest == "" {
		return f, ok
	}
	f.function, rest, _ = strings.Cut(rest, "+0x")
	offsetText, place := cutFirstWord(rest)
	offset, hasOffset := parseHex("0x" + offsetText)
	f.entry = f.address - offset
	f.file, f.line, ok = parseFileLine(place)
	return f, ok && hasOffset
}

func (p *recordParser) endRecord() {
	if len(p.values) == 0 {
		return
	}
	if len(p.frames) == 0 { // its comments are lost, so the addresses are all there is
		for word := range strings.FieldsSeq(p.addresses) {
			if returnAddress, ok := parseHex(word); ok && returnAddress > 0 {
				p.frames = append(p.frames, namedFrame{address: returnAddress - 1})
			}
		}
	}
	if p.heading.isOfGoroutines() && len(p.frames) > 0 && waitsOnChannel(p.addresses, p.frames[0], p.park) {
		p.labels = append(p.labels, profile.Label{Key: labelWaitsIn, Text: "channel"})
	}
	var stack []profile.LocationID
	for frames := p.frames; len(frames) > 0; {
		n := 1
		for n < len(frames) && frames[0].function != "" && frames[n].entry == frames[0].entry {
			n++
		}
		stack, frames = p.appendLocations(stack, frames[:n]), frames[n:]
	}
	p.Sample(stack, p.values, p.LabelSet(profile.NewLabelSet(p.labels...)))
	p.values, p.frames = p.values[:0], p.frames[:0]
}

// appendLocations adds the locations for a run of frames in one machine
// function. That function is the last of them and the others were inlined into
// it; if it calls itself, the run holds several locations.
func (p *recordParser) appendLocations(stack []profile.LocationID, run []namedFrame) []profile.LocationID {
	outermost := run[len(run)-1]
	if outermost.function == "" {
		if outermost.address == 0 { // how an empty stack is printed
			return stack
		}
		return append(stack, p.location(outermost.address))
	}
	var lines []profile.Line
	for i, frame := range run {
		lines = append(lines, p.goLine(frame.function, frame.file, frame.line))
		if frame.function == outermost.function {
			stack = append(stack, p.location(run[i+1-len(lines)].address, lines...))
			lines = lines[:0]
		}
	}
	return stack
}
