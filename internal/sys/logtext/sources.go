package logtext

import (
	"iter"
	"maps"
	"strings"
	"time"
	"unicode"
)

// A record is a line of a log, taken apart.
type record struct {
	number          int
	text            string
	shape           *shape  // records of different shapes are of different sources
	fields          []field // the rest of the wrapping: times, counters, and names of sources
	isStart, isBody bool
}

type field struct{ key, value string }

// A column gathers the values of one field on the lines of a format.
type column struct {
	startsWith      map[string]bool // for each value, whether a starting line had it
	lines, started  int             // those with the field, and with the value of an earlier start
	last            string
	recurs          bool // a value came back after another
	isTime, isNamed bool
}

func (c *column) add(value string, r *record) {
	if !r.isStart && !r.isBody {
		c.last = value
		return
	}
	hasStarted, isKnown := c.startsWith[value]
	if !isKnown {
		c.isTime = isTime(value)
		c.isNamed = c.isNamed || strings.ContainsFunc(value, unicode.IsLetter)
	}
	if hasStarted = hasStarted || r.isStart; hasStarted {
		c.started++
	}
	c.recurs = c.recurs || isKnown && value != c.last
	c.startsWith[value], c.last = hasStarted, value
	c.lines++
}

// namesSource reports whether the field says whose line it is, of that many lines.
// An id of the line itself has too many values. A number may also be a count of
// seconds, but that would never come back, nor change only where a text starts.
func (c *column) namesSource(lines int) bool {
	if c.isTime || c.lines < lines || 2*len(c.startsWith) > lines {
		return false
	}
	return c.isNamed || c.recurs && 2*c.started > lines
}

// isTime reports whether value is a date, a time or a duration, in any usual spelling.
func isTime(value string) bool {
	const epochDigits = 10

	if _, after, _ := strings.Cut(value, ":"); len(after) > 4 && isDigit(after[0]) && isDigit(after[1]) && after[2] == ':' {
		return true
	}
	if strings.Trim(value, digits+"-+:/,.TZ") == "" {
		dots := strings.Count(value, ".") // an IP address has three
		return dots == 1 || dots < 3 && (len(value) >= epochDigits || strings.ContainsAny(value, "-:/"))
	}
	_, err := time.ParseDuration(value)
	return err == nil || isCalendarWord(value)
}

func isCalendarWord(word string) bool {
	switch word {
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM":
		return true
	}
	return false
}

// IsLevel reports whether word is the severity of a message.
func IsLevel(word string) bool {
	for _, level := range [...]string{
		"trace", "debug", "info", "notice", "warn", "warning", "error", "critical", "fatal", "panic",
		"trc", "dbg", "inf", "wrn", "err", "ftl", "debu", "erro", "crit", "fata",
	} {
		if len(word) == len(level) && strings.EqualFold(word, level) {
			return true
		}
	}
	return false
}

// lineEnds tells a log whose records keep the end of their line. In such a log,
// a record without one is a piece, and the line goes on in the source's next.
type lineEnds struct{ ended, unended int }

func (e *lineEnds) add(text string) {
	const shortestPiece = 1000 // of a line that is split for its length

	if end := strings.IndexByte(text, '\n'); end >= 0 && end == len(text)-1 {
		e.ended++
	} else if end >= 0 || len(text) < shortestPiece {
		e.unended++
	}
}

func (e *lineEnds) areKept() bool { return e.ended > 0 && e.ended >= e.unended }

// A source holds the lines that one writer has put into a log.
type source struct {
	text     strings.Builder
	numbers  []int32 // of each line in the log
	isOpen   bool    // its last line has no end yet
	hasStart bool
}

// bySource sorts records by who wrote them.
func bySource(records iter.Seq[record], split Split) []*source {
	type key struct {
		shape *shape
		name  string
	}
	columns, lines := map[key]*column{}, map[*shape]int{}
	var ends lineEnds
	for r := range records {
		if r.shape == nil {
			ends.add(r.text)
		}
		isText := r.isStart || r.isBody
		if isText {
			lines[r.shape]++
		}
		for _, f := range r.fields {
			c := columns[key{r.shape, f.key}]
			if c == nil && isText {
				c = &column{startsWith: map[string]bool{}}
				columns[key{r.shape, f.key}] = c
			}
			if c != nil && !c.isTime && !split.ignores(f.value) {
				c.add(f.value, &r)
			}
		}
	}

	maps.DeleteFunc(columns, func(k key, c *column) bool { return !c.namesSource(lines[k.shape]) })

	var sources []*source
	byName := map[key]*source{}
	var name []byte
	for r := range records {
		name = name[:0]
		for _, f := range r.fields {
			if columns[key{r.shape, f.key}] != nil {
				name = append(append(name, 0), f.value...)
			}
		}
		s := byName[key{r.shape, string(name)}]
		if s == nil {
			s = new(source)
			byName[key{r.shape, string(name)}], sources = s, append(sources, s)
		}
		s.add(&r, r.shape == nil && ends.areKept())
	}
	return sources
}

func (s *source) add(r *record, isPiece bool) {
	s.write(r.number, r.text)
	if !isPiece && !strings.HasSuffix(r.text, "\n") {
		s.write(r.number, "\n")
	}
	s.hasStart = s.hasStart || r.isStart
}

func (s *source) write(number int, text string) {
	for line := range strings.Lines(text) {
		if !s.isOpen {
			s.numbers = append(s.numbers, int32(number))
		}
		s.isOpen = !strings.HasSuffix(line, "\n")
	}
	s.text.WriteString(text)
}

func (s *source) whole() Text { return Text{s.text.String(), s.numbers} }
