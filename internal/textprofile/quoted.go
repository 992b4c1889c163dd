package textprofile

import (
	"encoding/json"
	"strconv"
	"strings"
)

// This file reads a dump that a logger has put between quotation marks, as in
// slog's stack="goroutine 1 [running]:\n…", or at any depth of JSON.

// quotedDumpKey returns what names the quoted value that holds a goroutine's
// header, such as `stack=` or `"stack":`, or "" if line has no such value.
func quotedDumpKey(line string) string {
	if !strings.Contains(line, "goroutine ") {
		return ""
	}
	for rest := line; ; {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			return ""
		}
		value, after, ok := cutQuoted(rest[start:])
		if !ok {
			return ""
		}
		if hasGoroutineHeader(value) {
			_, key := cutLastWord(line[:len(line)-len(rest)+start])
			if key = key[strings.LastIndexAny(key, "{,")+1:]; strings.HasSuffix(key, "=") || strings.HasSuffix(key, ":") {
				return key
			}
		}
		rest = after
	}
}

// quotedLines yields the value of key in each line of a log. Lines without it
// pass as they are, for a crash bypasses the logger.
func quotedLines(log, key string) lines {
	return unwrapLines(log, func(line string) string {
		for rest, found := line, true; found; {
			if _, rest, found = strings.Cut(rest, key); found {
				if value, _, ok := cutQuoted(strings.TrimLeft(rest, blanks)); ok {
					return value
				}
			}
		}
		return line
	})
}

// cutQuoted reads the string at the start of text, with the escapes of Go or of JSON.
func cutQuoted(text string) (value, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		value, err = strconv.Unquote(quoted)
		return value, text[len(quoted):], err == nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&value) != nil {
		return "", "", false
	}
	return value, text[decoder.InputOffset():], true
}
