package logtext

import "strings"

// Plain returns text with "\n" for line ends, plain spaces, and none of the
// sequences that tell a terminal of colours, links or times.
func Plain(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	text = strings.ReplaceAll(text, "\u00a0", " ") // from a web page
	if !strings.Contains(text, escape) {
		return text
	}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, escape)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		if text, found = cutSequence(after); !found {
			plain.WriteString(escape)
		}
	}
}

const escape = "\x1b"

// cutSequence skips what follows an escape, if that is a control sequence or a
// control string of ECMA-48.
func cutSequence(s string) (rest string, ok bool) {
	if parameters, found := strings.CutPrefix(s, "["); found {
		if rest = strings.TrimLeft(parameters, digits+":;<=>?"); rest != "" && isLetter(rest[0]) {
			return rest[1:], true
		}
	} else if strings.HasPrefix(s, "]") || strings.HasPrefix(s, "_") {
		rest = s[max(0, strings.IndexAny(s, "\a\n"+escape)):]
		for _, terminator := range [...]string{"\a", escape + `\`} {
			if rest, ok := strings.CutPrefix(rest, terminator); ok {
				return rest, true
			}
		}
	}
	return s, false
}
