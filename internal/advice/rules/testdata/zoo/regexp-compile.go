package zoo

import (
	"regexp"
	re2 "regexp"
	"sync"
)

func validName(s string) bool {
	return regexp.MustCompile(`^[a-z]+\d*$`).MatchString(s) // want
}

func throughAlias(s string) bool {
	ok, _ := re2.MatchString(`a+b`, s) // want
	return ok
}

func compileFor(pattern string) *regexp.Regexp { return regexp.MustCompile(pattern) } // want

func throughHelper(s string) bool { return compileFor(`x+`).MatchString(s) }

func Grep(pattern string, lines []string) (n int) {
	for _, line := range lines {
		if regexp.MustCompile(pattern).MatchString(line) { // want
			n++
		}
	}
	return n
}

type route struct{ pattern string }

func (r route) matches(path string) bool { return regexp.MustCompile(r.pattern).MatchString(path) } // want

var compiledOnce = regexp.MustCompile(`a+`)

var compiledLazily = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`b+`) })

func UserPattern(pattern, s string) bool { return regexp.MustCompile(pattern).MatchString(s) } // want

type filter struct{ pattern *regexp.Regexp }

func NewFilter(pattern string) *filter { return &filter{regexp.MustCompile(pattern)} }

var cachedPattern *regexp.Regexp

func cachedByHand() *regexp.Regexp {
	if cachedPattern == nil {
		cachedPattern = regexp.MustCompile(`c+`)
	}
	return cachedPattern
}

type lookalike struct{}

func (lookalike) MustCompile(string) bool { return true }

func bySpellingOnly(regexp lookalike) bool { return regexp.MustCompile("a") }

func Matches(pattern, s string) bool { return regexp.MustCompile(pattern).MatchString(s) } // want

func throughExportedHelper(s string) bool { return Matches(`y+`, s) }
