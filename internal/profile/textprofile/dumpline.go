package textprofile

import (
	"math"
	"strings"

	"example.com/hotpath/internal/profile"
)

// This file reads single lines of a goroutine dump.

// A goroutineHeader is a line such as "goroutine 7 [select, 3 minutes]:".
type goroutineHeader struct {
	start  int // a logger may have put words before it
	id     int64
	status string // all between the brackets, but for the labels
	labels []profile.Label
}

func parseGoroutineHeader(line string) (h goroutineHeader, ok bool) {
	if !strings.HasSuffix(line, "]:") && !strings.HasSuffix(line, "}:") {
		return h, false
	}
	start, status, ok := findGoroutineHeader(line)
	if !ok {
		return h, false
	}
	h.start = start
	id, _ := cutFirstWord(line[start+len("goroutine "):])
	if h.id, ok = parseDecimal(id); !ok {
		return h, false
	}

	// Go 1.26 prints labels inside the brackets, and Go 1.27 after them.
	end := strings.IndexByte(status, ']')
	if end < 0 {
		return h, false
	}
	var labels string
	if inside := strings.Index(status[:end], " labels:{"); inside >= 0 {
		h.status, labels = status[:inside], strings.TrimSuffix(status[inside+len(" labels:"):], "]:")
	} else {
		h.status, labels = status[:end], strings.TrimSpace(status[end+1:len(status)-1])
	}
	if labels != "" {
		h.labels, ok = parseLabels(labels)
	}
	return h, ok
}

// findGoroutineHeader finds "goroutine 7 [" in line, and returns where it starts
// and what follows it. A crash prints "gp=0x… m=0 mp=0x…" before the bracket.
func findGoroutineHeader(line string) (start int, status string, ok bool) {
	for rest := line; ; {
		if _, rest, ok = strings.Cut(rest, "goroutine "); !ok {
			return 0, "", false
		}
		after := strings.TrimLeft(rest, digits)
		if len(after) == len(rest) {
			continue
		}
		after = strings.TrimLeft(after, blanks)
		for _, name := range [...]string{"gp=", "m=", "mp="} {
			if value, found := strings.CutPrefix(after, name); found {
				after = strings.TrimLeft(strings.TrimLeft(value, hexDigits+"xnil"), blanks)
			}
		}
		if status, ok = strings.CutPrefix(after, "["); ok {
			return len(line) - len(rest) - len("goroutine "), status, true
		}
	}
}

// The labels that a dump's own words become.
const (
	labelState, labelWait        = "state", "wait"
	labelCreator, labelCreatedAt = "created_by", "created_at"
	labelLocked, labelLeaked     = "locked_to_thread", "leaked"
	labelDurable, labelBubble    = "durable", "synctest_bubble"
)

// allLabels returns the goroutine's own labels, and those for its status.
func (h *goroutineHeader) allLabels() []profile.Label {
	labels := h.labels
	for i, label := range labels {
		switch label.Key {
		case labelState, labelWait, labelCreator, labelCreatedAt, labelLocked, labelLeaked, labelDurable, labelBubble:
			labels[i].Key = "label." + label.Key
		}
	}

	var state []string // holds what a later Go may add, too
	for part := range strings.SplitSeq(h.status, ",") {
		part = strings.TrimSpace(part)
		minutes, isWait := parseDecimal(strings.TrimSuffix(part, " minutes"))
		switch bubble, inBubble := strings.CutPrefix(part, "synctest "); {
		case isWait && minutes <= math.MaxInt64/60: // pprof's units have no minute
			labels = append(labels, profile.Label{Key: labelWait, Number: minutes * 60, Unit: "seconds", Numeric: true})
		case part == "locked to thread":
			labels = append(labels, profile.Label{Key: labelLocked, Text: "true"})
		case inBubble && len(state) > 0:
			_, id := cutLastWord(bubble)
			labels = append(labels, profile.Label{Key: labelBubble, Text: id})
		default:
			state = append(state, part)
		}
	}
	// "(scan)" says only that the collector was passing by.
	text := strings.Replace(strings.Join(state, ", "), " (scan)", "", 1)
	for _, flag := range [...]string{labelLeaked, labelDurable} {
		if before, after, found := strings.Cut(text, " ("+flag+")"); found {
			text = before + after
			labels = append(labels, profile.Label{Key: flag, Text: "true"})
		}
	}
	if text != "" {
		labels = append(labels, profile.Label{Key: labelState, Text: text})
	}
	return labels
}

// A call is the first line of a frame, such as "main.(*T).run(0x1, {0x2, 0x3})".
type call struct {
	function    string
	noArguments bool // it reads "(...)", as an inlined call does
	isCreator   bool // it reads "created by FUNCTION"
}

func parseCall(line string) (c call, ok bool) {
	if _, function, found := strings.Cut(line, "created by "); found {
		function, _, _ = strings.Cut(function, " in goroutine ")
		return call{function: function, isCreator: true}, nameStart(function) == 0
	}
	open := strings.LastIndexByte(line, '(')
	if open <= 0 || line[len(line)-1] != ')' {
		return c, false
	}
	arguments := line[open+1 : len(line)-1]
	if arguments != "" && !consistsOf(arguments, hexDigits+"x, {}?._") {
		return c, false
	}
	start := nameStart(line[:open])
	c.function, c.noArguments = line[start:open], arguments == "..."
	if c.function == "panic" {
		c.function = "runtime.gopanic" // its name in other profiles
	}
	return c, c.function != ""
}

// nameStart returns where the name of a function begins, in text that ends with
// it. A name has gaps only within brackets, and in "struct {" and "interface {".
func nameStart(text string) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')', ']', '}':
			depth++
		case '(', '[', '{':
			depth--
		case ' ', '\t':
			if depth <= 0 && !strings.HasPrefix(text[i+1:], "{") {
				return i + 1
			}
		}
	}
	return 0
}

// A position is the second line of a frame, such as "\t/src/main.go:12 +0x1d".
type position struct {
	file      string
	line      int64
	hasOffset bool // an inlined call has none
	hasPC     bool
}

func parsePosition(line string) (p position, ok bool) {
	for {
		rest, word := cutLastWord(line)
		name, _, isHex := strings.Cut(word, "0x")
		if !isHex || name != "+" && name != "fp=" && name != "sp=" && name != "pc=" {
			break
		}
		p.hasOffset, p.hasPC = p.hasOffset || name == "+", p.hasPC || name == "pc="
		line = rest
	}
	// A path may hold spaces, so the tab before it is the best sign of its start.
	line = strings.TrimLeft(line[strings.LastIndexByte(line, '\t')+1:], blanks)
	if p.file, p.line, ok = parseFileLine(line); !ok {
		p.file = ""
		return p, p.hasPC && !p.hasOffset // C code may have no more than that
	}
	// Times of day and network addresses end in a colon and a number too.
	return p, p.hasOffset || p.hasPC || isSourceFile(p.file)
}

func isSourceFile(file string) bool {
	extension := file[strings.LastIndexByte(file, '.')+1:]
	return file == "?" || file == "<autogenerated>" ||
		len(extension) < len(file) && consistsOf(extension, "abcdefghijklmnopqrstuvwxyz")
}

// markerFrame returns the name of the frame for a line that stands in for
// frames, or "". Without one, a graph would show calls that were never made.
func markerFrame(line string) string {
	switch {
	case strings.HasSuffix(line, " frames elided..."):
		return "[frames elided]"
	case strings.HasSuffix(line, "; stack unavailable"):
		return unavailableFrame
	case strings.Contains(line, "non-Go function at pc=0x"):
		return "non-Go function"
	}
	return ""
}

const unavailableFrame = "[stack unavailable]"
