package textprofile

import (
	"strconv"
	"strings"

	"example.com/hotpath/internal/profile"
)

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdef"
	blanks    = " \t"
)

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// consistsOf reports whether s has characters, and only those in set.
func consistsOf(s, set string) bool { return s != "" && strings.Trim(s, set) == "" }

// cutFirstWord splits s at its first gap.
func cutFirstWord(s string) (word, rest string) {
	s = strings.TrimLeft(s, blanks)
	if gap := strings.IndexAny(s, blanks); gap >= 0 {
		return s[:gap], strings.TrimLeft(s[gap:], blanks)
	}
	return s, ""
}

// cutLastWord splits s at its last gap.
func cutLastWord(s string) (rest, word string) {
	s = strings.TrimRight(s, blanks)
	start := len(s)
	for start > 0 && !isBlank(s[start-1]) {
		start--
	}
	return strings.TrimRight(s[:start], blanks), s[start:]
}

func countWords(s string) (n int) {
	for i := range len(s) {
		if !isBlank(s[i]) && (i == 0 || isBlank(s[i-1])) {
			n++
		}
	}
	return n
}

func parseHex(s string) (uint64, bool) {
	s, found := strings.CutPrefix(s, "0x")
	if !found {
		return 0, false
	}
	n, err := strconv.ParseUint(s, 16, 64)
	return n, err == nil
}

func parseDecimal(s string) (int64, bool) {
	if !consistsOf(s, digits) {
		return 0, false
	}
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil
}

// parseFileLine reads "FILE:LINE".
func parseFileLine(s string) (file string, line int64, ok bool) {
	colon := strings.LastIndexByte(s, ':')
	if colon < 0 {
		return "", 0, false
	}
	line, ok = parseDecimal(s[colon+1:])
	return s[:colon], line, ok
}

// parseLabels reads a goroutine's labels: `{"key":"value", key: value}`.
// Which words have quotes depends on the format and on the release of Go.
func parseLabels(s string) (labels []profile.Label, ok bool) {
	if s, ok = strings.CutPrefix(s, "{"); !ok {
		return nil, false
	}
	for s != "}" {
		var label profile.Label
		if label.Key, s, ok = cutLabelWord(s); !ok || !strings.HasPrefix(s, ":") {
			return nil, false
		}
		if label.Text, s, ok = cutLabelWord(s[1:]); !ok || s != "}" && !strings.HasPrefix(s, ",") {
			return nil, false
		}
		s = strings.TrimPrefix(s, ",")
		if label.Text != "" { // the protobuf form cannot hold an empty value either
			labels = append(labels, label)
		}
	}
	return labels, true
}

func cutLabelWord(s string) (word, rest string, ok bool) {
	s = strings.TrimLeft(s, blanks)
	if !strings.HasPrefix(s, `"`) {
		end := strings.IndexAny(s, ":,}")
		return s[:max(end, 0)], s[max(end, 0):], end >= 0
	}
	quoted, err := strconv.QuotedPrefix(s)
	if err != nil {
		return "", "", false
	}
	word, err = strconv.Unquote(quoted)
	return word, s[len(quoted):], err == nil
}
