package zoo

import "regexp"

var (
	fatal  = regexp.MustCompile(`^FATAL\.`)
	digits = regexp.MustCompile(`\d+\.\d+`)
	folded = regexp.MustCompile(`(?i)fatal`)
)

func isFatal(line string) bool {
	return fatal.MatchString(line) // want
}

func isNotLiteral(line string) bool { return digits.MatchString(line) || folded.MatchString(line) }
