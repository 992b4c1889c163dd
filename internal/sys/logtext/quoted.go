package logtext

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// This file reads text between quotation marks, as in JSON or in key="value".

// quotedStart returns the key of the value in line that holds a starting line,
// within at most that many layers of quotation marks.
func (f *Format) quotedStart(line string, layers int) (key string, ok bool) {
	if layers == 0 || !strings.Contains(line, `"`) {
		return "", false
	}
	for v := range values(line) {
		if v.isQuoted && f.hasStart(Plain(v.value), layers-1) {
			return v.key, true
		}
	}
	return "", false
}

func (f *Format) hasStart(text string, layers int) bool {
	for line := range NewText(text).linesWith(f.Clues) {
		if _, ok := f.Start(line); ok {
			return true
		}
		if _, ok := f.quotedStart(line, layers); ok {
			return true
		}
	}
	return false
}

// unquote yields the values of key. The lines without that key have a shape of
// their own and pass as they are, for a crash bypasses the logger.
func (log *Log) unquote(lines Lines, f *Format, key string) iter.Seq[record] {
	other := new(shape)
	return func(yield func(record) bool) {
		var texts []string
		var fields []field
		for number, line := range lines {
			texts, fields = texts[:0], fields[:0]
			for v := range values(line) {
				if v.key != key {
					fields = append(fields, v.field)
					continue
				}
				texts = append(texts, Plain(v.value))
				if v.isCut {
					log.CutLine = cmp.Or(log.CutLine, number)
				}
			}
			if len(texts) == 0 && !yield(record{number: number, text: line, shape: other}) {
				return
			}
			slices.SortStableFunc(fields, func(a, b field) int { return strings.Compare(a.key, b.key) })
			if len(texts) > 1 { // several records, and nothing says which has which field
				fields = fields[:0]
			}
			for _, text := range texts {
				if !yield(record{number, text, nil, fields, f.hasStart(text, maxLayers), f.IsBody(strings.TrimSpace(text))}) {
					return
				}
			}
		}
	}
}

// A value is a word or a string in a line of a log.
type value struct {
	field
	isQuoted bool
	isCut    bool // the line ends within it, so only its whole lines are kept
}

// values yields the values in line. One that has no key goes by its place, but
// all strings in a list go by the key of the list.
func values(line string) iter.Seq[value] {
	const separators = " \t,{}[]="

	return func(yield func(value) bool) {
		key, inList, place := "", false, 0
		for rest := line; ; {
			next := strings.TrimLeft(rest, separators)
			if next == "" {
				return
			}
			gap := rest[:len(rest)-len(next)]
			inList = (inList || key != "" && strings.Contains(gap, "[")) && !strings.ContainsAny(gap, "]{")

			var v value
			if next[0] == '"' {
				v, rest = cutQuoted(next)
			} else {
				end := strings.IndexAny(next, separators+`"`)
				if end < 0 {
					end = len(next)
				}
				v.value, rest = next[:end], next[end:]
			}
			if after := strings.TrimLeft(rest, " "); strings.HasPrefix(rest, "=") || v.isQuoted && strings.HasPrefix(after, ":") {
				key, inList, rest = v.value+"=", false, after[1:]
				continue
			}
			v.key = key
			if key == "" || strings.Contains(gap, "]") {
				v.key = strconv.Itoa(place)
				place++
			}
			if !yield(v) {
				return
			}
			if !inList {
				key = ""
			}
		}
	}
}

// cutQuoted reads the string at the start of text, with the escapes of Go or of JSON.
func cutQuoted(text string) (v value, rest string) {
	end, lastLineEnd := 1, 1
	for ; end < len(text) && text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
			if end < len(text) && text[end] == 'n' {
				lastLineEnd = end + 1
			}
		}
	}
	quoted := ""
	if v.isQuoted, v.isCut = true, end >= len(text); v.isCut {
		quoted = text[:lastLineEnd] + `"`
	} else {
		quoted, rest = text[:end+1], text[end+1:]
	}
	var err error
	if v.value, err = strconv.Unquote(quoted); err != nil && json.Unmarshal([]byte(quoted), &v.value) != nil {
		v.value = quoted[1 : len(quoted)-1]
	}
	return v, rest
}
