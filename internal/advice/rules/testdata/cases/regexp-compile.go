package cases

import (
	"fmt"
	"regexp"
)

// IsWord reports whether s is a word.
func IsWord(s string) bool {
	re := regexp.MustCompile(`^\pL+$`)
	return re.MatchString(s)
}

func Digits(s string) ([]string, error) {
	const pattern = `\d+`
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("digits: %w", err)
	}
	return re.FindAllString(s, -1), nil
}

func HasComma(s string) bool {
	if ok, err := regexp.MatchString(",", s); err == nil && ok {
		return true
	}
	return false
}

type cleaner struct{ spaces *regexp.Regexp }

func newCleaner() *cleaner {
	return &cleaner{spaces: regexp.MustCompile(` +`)} // any run of them
}

func Clean(s string) string { return newCleaner().spaces.ReplaceAllString(s, " ") }

// The pattern may be bad, and then panics only if there is a line.
func CountMatches(pattern string, lines []string) (n int) {
	for _, line := range lines {
		if regexp.MustCompile(pattern).MatchString(line) {
			n++
		}
	}
	return n
}

func BadPattern(s string) (bool, error) {
	if s == "" {
		return false, nil
	}
	return regexp.MatchString(`(`, s)
}

func MissLongest(s string, longest bool) string {
	re := regexp.MustCompile(`a|ab`)
	prefer(re, longest)
	return re.FindString(s)
}

func prefer(re *regexp.Regexp, longest bool) {
	if longest {
		re.Longest()
	}
}

func MissReturned() *regexp.Regexp { return regexp.MustCompile(`a`) }

func MissNames(s string) string {
	names := regexp.MustCompile(`(?P<x>a)`).SubexpNames()
	names[1] += s
	return names[1]
}

func LargeProgram() int {
	words := 0
	for _, pattern := range []string{`^[\pL\pN]{1,50}$`, `^a$`} {
		if regexp.MustCompile(pattern).MatchString("a") {
			words++
		}
	}
	return words
}

var (
	nextID    = 0
	firstRule = struct {
		id    int
		check func(string) bool
	}{nextID, isDigits}
	secondID = func() int { nextID++; return nextID }()
)

func isDigits(s string) bool { return regexp.MustCompile(`^[0-9]+$`).MatchString(s) }

func OrderOfVariables(s string) (int, int, bool) { return firstRule.id, secondID, firstRule.check(s) }

func OldCategories(s string) bool { return regexp.MustCompile(`^[\p{L}\P{^Nd}\pZ]+$`).MatchString(s) }

func NewSpelling(s string) bool { return regexp.MustCompile(`^\pl+$`).MatchString(s) }

func LacksDash(s string) bool {
	matched, err := regexp.MatchString(`-+\d`, s)
	if len(s) > 20 || err != nil || !matched {
		return true
	}
	return false
}

func ErrorDecides(s string) bool {
	matched, err := regexp.MatchString(`\d-+`, s)
	return err == nil || matched
}

func ErrorTestedTwice(s string) (bool, bool) {
	matched, err := regexp.MatchString(`\d:+`, s)
	return matched && err == nil, err != nil
}

func ErrorTestWithComment(s string) bool {
	matched, err := regexp.MatchString(`:+\d`, s)
	return err == nil && // it cannot fail
		matched
}

func ErrorTestKeepsTheOrder(s string) (bool, int) {
	matched, err := regexp.MatchString(`.*`, s)
	reset := func() int { matched = false; return 1 }
	return err == nil && matched, reset()
}
