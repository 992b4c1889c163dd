package textprofile

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// syslogTab is how rsyslog writes a tab.
const syslogTab = "#011"

// A logPrefix is what a log has put before the heading of a profile.
//
// The prefix may differ on later lines, or be missing, so those are read from
// their ends, up to a gap. The heading matters only for a prefix that no gap
// sets apart, such as grep's "app.log:".
type logPrefix struct {
	words     int
	delimiter string // ends the prefix, if no gap does
	count     int    // of delimiters in the last word of the prefix
}

func newLogPrefix(text string) logPrefix {
	prefix := logPrefix{words: countWords(text)}
	if text != "" && !isBlank(text[len(text)-1]) {
		_, word := cutLastWord(text)
		prefix.delimiter = word[len(word)-1:]
		prefix.count = strings.Count(word, prefix.delimiter)
	}
	return prefix
}

// trim removes what is left of the prefix from text that begins after a gap.
func (p logPrefix) trim(text string) string {
	rest := text
	for range p.count {
		var found bool
		if _, rest, found = strings.Cut(rest, p.delimiter); !found {
			return text
		}
	}
	return rest
}

// dumpField returns the name of the field that holds a goroutine's header, if
// line is a record of a log in JSON, as Docker and "go test -json" write them.
func dumpField(line string) string {
	if !strings.Contains(line, "goroutine ") {
		return ""
	}
	record := jsonRecord(line)
	for _, field := range slices.Sorted(maps.Keys(record)) {
		if text, _ := record[field].(string); hasGoroutineHeader(text) {
			return field
		}
	}
	return ""
}

func hasGoroutineHeader(text string) bool {
	for _, line := range numberLines(text, 1) {
		if _, ok := parseGoroutineHeader(line); ok {
			return true
		}
	}
	return false
}

func jsonRecord(line string) (record map[string]any) {
	start := strings.Index(line, `{"`)
	if start < 0 || json.Unmarshal([]byte(line[start:]), &record) != nil {
		return nil
	}
	return record
}

// jsonLines yields the text in one field of each record of a log in JSON. Lines
// that are not records pass as they are, for a crash bypasses the logger.
func jsonLines(log, field string) lines {
	return unwrapLines(log, func(line string) string {
		if record := jsonRecord(line); record != nil {
			line, _ = record[field].(string)
		}
		return line
	})
}

// unwrapLines yields the lines that each line of a log holds, under that line's number.
func unwrapLines(log string, unwrap func(line string) string) lines {
	return func(yield func(int, string) bool) {
		for number, wrapped := range numberLines(log, 1) {
			for line := range strings.SplitSeq(strings.TrimSuffix(unwrap(wrapped), "\n"), "\n") {
				if !yield(number, trimEnd(line)) {
					return
				}
			}
		}
	}
}
