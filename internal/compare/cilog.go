package compare

import (
	"slices"
	"strings"
	"time"
)

// withoutStamps takes off what the log of a CI job has put before each line: the
// time, and perhaps the names of the job and the step before that. A benchmark may
// log times too, so it takes one before a line of go test's own to tell.
func withoutStamps(text string) string {
	lines := strings.Split(text, "\n")
	if !slices.ContainsFunc(lines, isStampedResult) {
		return text
	}
	for i, line := range lines {
		lines[i], _ = cutStamp(line)
	}
	return strings.Join(lines, "\n")
}

func isStampedResult(line string) bool {
	rest, found := cutStamp(line)
	if !found {
		return false
	}
	words := strings.Fields(rest)
	return len(words) > 0 && (words[0] == "goos:" || isName(words[0]) && areValues(words[1:]))
}

// cutStamp returns what follows the first time in line, or else the line.
func cutStamp(line string) (rest string, found bool) {
	const shortest = len("2006-01-02T15:04:05Z")
	for word := range strings.FieldsSeq(line) {
		if len(word) < shortest {
			continue
		}
		if _, err := time.Parse(time.RFC3339, strings.Trim(word, "[]\ufeff")); err == nil {
			_, rest, _ = strings.Cut(line, word)
			return rest, true
		}
	}
	return line, false
}
