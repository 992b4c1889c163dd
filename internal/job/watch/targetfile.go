package watch

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hotpath/internal/profile/textprofile"
	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/sys/unit"
)

// ReadTargets reads a line "URL [SERVICE] [NAME=VALUE]..." for each target. What a
// line leaves out comes from usual. An error quotes no URL and no value.
func ReadTargets(r io.Reader, usual Target) ([]Target, error) {
	text, err := textprofile.ReadText(r)
	if err != nil {
		return nil, err
	}
	var targets []Target
	lineOf := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		words, err := splitWords(line)
		if err == nil && len(words) == 0 {
			continue
		}
		t := usual
		if err == nil {
			err = t.parse(words)
		}
		if err == nil && lineOf[t.Instance] > 0 {
			err = fmt.Errorf("this is the target of line %d again; drop one, or tell them apart with instance=NAME",
				lineOf[t.Instance])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		targets, lineOf[t.Instance] = append(targets, t), i+1
	}
	if len(targets) == 0 {
		return nil, errors.New("it has no target; write a URL on each line")
	}
	return targets, nil
}

// splitWords cuts a line at the spaces outside double quotes, up to a word that begins with #.
func splitWords(line string) (words []string, err error) {
	if !utf8.ValidString(line) ||
		strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return nil, errors.New("this is not text in UTF-8; save the file as UTF-8")
	}
	quoted := false
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (unicode.IsSpace(r) || r == '\ufeff') // files that were joined each had a byte-order mark
	}) {
		if word[0] == '#' {
			return words, nil
		}
		words = append(words, word)
	}
	if quoted {
		return nil, errors.New("a quotation mark is not closed")
	}
	return words, nil
}

func (t *Target) parse(words []string) error {
	t.Address, t.Labels = unquote(words[0]), maps.Clone(t.Labels)
	given := map[string]bool{}
	for i, word := range words[1:] {
		name, value, isPair := strings.Cut(unquote(word), "=")
		if !isPair && i == 0 {
			name, value = "service", name
		}
		_, notURL := remote.ParseURL(unquote(word))
		var err error
		switch {
		case notURL == nil && word[0] != '"' && (!isPair || strings.Contains(name, "://")):
			err = errors.New("is a URL; put one first on each line")
		case !isPair && i > 0:
			err = errors.New(`is not NAME=VALUE; put "double quotes" around a value with spaces`)
		case strings.ContainsAny(word, ",;") && !strings.HasSuffix(word, `"`):
			err = errors.New(`has a comma or a semicolon; part words with spaces, or put "double quotes" around the value`)
		case given[name]:
			err = fmt.Errorf("gives %s again", name)
		default:
			err = t.set(name, value)
		}
		given[name] = true
		if err != nil {
			return fmt.Errorf("word %d %w", i+2, err)
		}
	}
	if err := t.Name(); err != nil {
		return err
	}
	if u, _ := remote.ParseURL(t.Address); strings.ContainsAny(u.Host+u.Path, ",;") {
		return errors.New("the URL has a comma or a semicolon; part words with spaces")
	}
	return nil
}

func unquote(word string) string { return strings.ReplaceAll(word, `"`, "") }

func (t *Target) set(name, value string) error {
	if value == "" {
		return errors.New("has no value; write NAME=VALUE, without spaces")
	}
	switch name {
	case "service":
		t.Service = value
	case "instance":
		t.Instance = value
	case "unix":
		t.Socket = value
	case "pid":
		if t.PID, _ = strconv.Atoi(value); t.PID <= 0 {
			return errors.New("is not a process id, such as pid=4242")
		}
	case "limit":
		if t.Limit, _ = unit.ParseBytes(value); t.Limit == 0 {
			return errors.New("is not a size, such as limit=512MB")
		}
	default:
		return t.Label(name, value)
	}
	return nil
}

// Label gives the target a label. An error begins with a verb.
func (t *Target) Label(name, value string) error {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	}
	if name == "" || value == "" || strings.ContainsFunc(name, isOdd) {
		return errors.New("is not a label; write NAME=VALUE, with a name of letters, digits and _ - . /")
	}
	if t.Labels == nil {
		t.Labels = map[string]string{}
	}
	t.Labels[name] = value
	return nil
}
