package cases

import "regexp"

var (
	// prefix finds lines that start so.
	prefix   = regexp.MustCompile(`^a,`)
	whole    = regexp.MustCompile(`^UTC$`)
	bracket  = regexp.MustCompile(`\(`)
	nameRe   = regexp.MustCompile(`^[a-z7_]+$`)
	code     = regexp.MustCompile(`^[A-Za-b]{1,3}$`)
	wide     = regexp.MustCompile(`[^\x00-\x7f]`)
	unknown  = regexp.MustCompile(`\x{FFFD}`)
	twoRunes = regexp.MustCompile(`^[aé]{2}$`)
	line     = regexp.MustCompile(`(?m)a$`)
)

func Tests(s string) [4]bool {
	return [4]bool{prefix.MatchString(s), !whole.MatchString(s), bracket.Match([]byte(s)), nameRe.MatchString(s)}
}

func Classes(s string) (bool, bool) { return code.MatchString(s), wide.MatchString(s) }

func Replaced(s string) string { return bracket.ReplaceAllString(s, "[") }

func MissExpansion(s string) string { return bracket.ReplaceAllString(s, "$0$0") }

func MissPatterns(s string) [3]bool {
	return [3]bool{unknown.MatchString(s), twoRunes.MatchString(s), line.MatchString(s)}
}

var changing = regexp.MustCompile("a")

func MissReplacedRegexp(s string) bool {
	*changing = *regexp.MustCompile("b")
	return changing.MatchString(s)
}

var (
	isReady = missAtStart()
	ready   = regexp.MustCompile("yes")
)

func missAtStart() bool { return ready.MatchString("yes") }
