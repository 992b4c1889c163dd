// Package textprofile reads the profiles that come as text: goroutine dumps, the
// debug=1 form of Go's profiles, and folded stacks. People paste these and cut
// them out of logs. Package logtext takes the log off; the parsers look past titles
// and blank lines, and report any data that they have to leave out.
package textprofile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/logtext"
)

// ErrUnknownFormat is the error for text that is in none of the formats.
var ErrUnknownFormat = errors.New("not a profile in any known text format")

// A LegacyError says that the text is a profile in one of pprof's legacy
// formats, which are for pprof's own parser.
type LegacyError struct {
	Text string // the profile, without what stood above it
}

func (*LegacyError) Error() string { return "a profile in one of pprof's legacy formats" }

// ParseText reads what ReadText has returned as a profile in any of the formats, which it tells by content.
func ParseText(text string) (*profile.Profile, error) {
	read := func(split logtext.Split) reading {
		return readLog(logtext.Unwrap(logtext.NewText(text), logtext.Format{
			Clues:  []string{"goroutine ", "profile:", "--- "},
			Start:  findStart,
			IsBody: isFrame,
			Split:  split,
		}))
	}
	r := read(logtext.ByName)
	if len(r.log.Sources) == 0 { // folded stacks have no heading
		return parseFolded(logtext.NewText(text))
	}
	if r.log.IsWrapped && r.isBroken {
		if other := read(logtext.ByNameAndLevel); !other.isBroken && !other.hasStrays {
			return other.profile, nil
		}
	}
	// Stray frames alone are no reason to join sources: they may be of a dump whose start is lost.
	if r.isBroken && len(r.log.Sources)+len(r.log.Others) > 1 {
		if other := read(logtext.Never); !other.isBroken && !other.hasStrays {
			return other.profile, nil
		}
	}
	return r.profile, r.err
}

// A reading is what comes of one way to split a log into sources.
type reading struct {
	log       logtext.Log
	profile   *profile.Profile
	err       error
	isBroken  bool // the text of a source is not whole
	hasStrays bool // a source has frames and no heading
}

func readLog(log logtext.Log) reading {
	r := reading{log: log, isBroken: true}
	if len(log.Sources) == 0 {
		return r
	}
	if r.profile, r.err = parseSources(log.Sources); r.err != nil {
		return r
	}
	var faults defects
	faults.addCut(log)
	for _, other := range log.Others {
		for number, line := range other.Lines {
			if isFrame(line) {
				faults.add(number,
					"is a frame, but no goroutine or profile begins with the same prefix in the log; that source is left out")
				r.hasStrays = true
				break
			}
		}
	}
	if len(log.Sources) > 1 {
		number, _ := firstLine(fromStart(log.Sources[1]))
		faults.add(number, "is from another source in the log; the profiles of %d sources are added up", len(log.Sources))
	}
	r.isBroken = len(r.profile.Defects) > 0
	r.profile.Defects = append(faults.list(), r.profile.Defects...)
	return r
}

func parseSources(sources []logtext.Text) (*profile.Profile, error) {
	// The first heading decides.
	_, first := firstLine(fromStart(sources[0]))
	if _, isDump := parseGoroutineHeader(first); isDump {
		return parseDump(sources)
	}
	h, isGo := parseHeading(first)
	if isGo && slices.ContainsFunc(sources, hasNamedFrames) {
		return parseRecords(h, sources)
	}
	if len(sources) > 1 {
		number, _ := firstLine(fromStart(sources[1]))
		return nil, fmt.Errorf("line %d %w", number, errSecondProfile)
	}
	if !isGo {
		h.start = 0
	}
	var legacy strings.Builder
	for _, line := range fromStart(sources[0]) {
		legacy.WriteString(line + "\n")
	}
	return nil, &LegacyError{strings.TrimLeft(legacy.String()[h.start:], blanks)}
}

// findStart finds the header of a goroutine, or the heading of a profile.
func findStart(line string) (at int, ok bool) {
	if h, ok := parseGoroutineHeader(line); ok {
		return h.start, true
	}
	if h, ok := parseHeading(line); ok {
		// Of a name with spaces, all but the last word may be the log's.
		return h.start + strings.LastIndexByte(h.name, ' ') + 1, true
	}
	return 0, isLegacyHeading(strings.TrimLeft(line, blanks))
}

// isFrame knows the lines that give the offset or the address of a frame.
func isFrame(line string) bool {
	return strings.Contains(line, "+0x") || strings.Contains(line, "#\t0x")
}

// fromStart leaves out what stands above the first heading.
func fromStart(text logtext.Text) logtext.Lines {
	return func(yield func(int, string) bool) {
		started := false
		for number, line := range text.Lines {
			if !started {
				_, started = findStart(line)
			}
			if started && !yield(number, line) {
				return
			}
		}
	}
}

func firstLine(text logtext.Lines) (number int, line string) {
	for number, line = range text {
		break
	}
	return number, line
}

// isLegacyHeading reports whether line begins a profile of C++ or Java.
func isLegacyHeading(line string) bool {
	for _, start := range [...]string{"heap profile:", "--- contentionz ", "--- heapz ", "--- threadz ", "--- Thread "} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}
