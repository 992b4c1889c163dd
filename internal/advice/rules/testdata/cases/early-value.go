package cases

import (
	"errors"
	"fmt"
)

func Message(name string, n int) (int, error) {
	where := fmt.Sprintf("in %s at %d", name, n)
	if n < 0 {
		return 0, errors.New("negative " + where)
	}
	switch {
	case n > 9:
		return 0, errors.New("large " + where)
	}
	return n, nil
}

func assert(holds bool, format string, args ...interface{}) {
	if !holds {
		panic(fmt.Sprintf(format, args...))
	}
}

func Asserted(a, b int) int {
	assert(a != b, "both are %d", a)
	assert(a < 9 || b < 9, fmt.Sprintf("%d and %d", a, b)) // stays
	return a - b
}

var (
	verbose bool
	logged  []string
)

func trace(line string) {
	if !verbose {
		return
	}
	logged = append(logged, fmt.Sprintf("[%s]", line))
}

func Traced(on bool, name string) []string {
	verbose, logged = on, nil
	trace("got " + name)
	return logged
}

type logger struct {
	level int
	lines []string
}

func (l *logger) debug(format string, args ...interface{}) {
	if l.level < 2 {
		return
	}
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func Leveled(level int, name string) []string {
	log := &logger{level: level}
	log.debug("got %s", name)
	return log.lines
}

func MissOperandChanges(n int) error {
	where := fmt.Sprint(n)
	if n++; n > 5 {
		return errors.New(where)
	}
	return nil
}

func MissBytesChange(b []byte) error {
	text := string(b)
	copy(b, "x")
	if len(b) > 2 {
		return errors.New(text)
	}
	return nil
}

func MissArgumentHasEffects(n int) int {
	next := func() int { n++; return n }
	assert(n < 9, "at %d", next())
	return n
}
