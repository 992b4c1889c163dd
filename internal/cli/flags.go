package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/unit"
)

// separateNumbers turns -d30s, as wrk's users type it, into -d=30s.
func separateNumbers(flags *flag.FlagSet, words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if word == "--" {
			break
		}
		if len(word) > 2 && word[0] == '-' && flags.Lookup(word[1:2]) != nil && '0' <= word[2] && word[2] <= '9' {
			words[i] = word[:2] + "=" + word[2:]
		}
	}
	return words
}

// parseFlags takes flags before, between and after the arguments, up to "--".
// It returns the arguments before and after that.
func parseFlags(flags *flag.FlagSet, words []string) (args, last []string, err error) {
	for {
		if err := flags.Parse(words); err != nil {
			return nil, nil, err
		}
		rest := flags.Args()
		if parsed := len(words) - len(rest); len(rest) == 0 || parsed > 0 && words[parsed-1] == "--" {
			return args, rest, nil
		}
		args, words = append(args, rest[0]), rest[1:]
	}
}

// A listFlag gathers the values of a flag that may be repeated.
type listFlag []string

func (l *listFlag) String() string { return strings.Join(*l, ",") }

// split returns the values of a flag that also takes several at once, with commas.
func (l *listFlag) split() []string {
	return strings.FieldsFunc(l.String(), func(r rune) bool { return r == ',' })
}

func (l *listFlag) Set(value string) error {
	if value != "" {
		*l = append(*l, value)
	}
	return nil
}

// defineOwn adds -own.
func defineOwn(flags *flag.FlagSet, own *listFlag) {
	flags.Var(own, "own", "count the packages below this import `prefix` as your code; may be repeated")
}

// nonEmpty sets a flag, and refuses the "" that comes of a variable that CI did not set.
func nonEmpty(field *string, hint string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New(hint)
		}
		*field = value
		return nil
	}
}

// A timeFlag is a duration above zero, in which a plain number is seconds.
type timeFlag time.Duration

func (t *timeFlag) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (t *timeFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := parseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("give a time above zero, such as 30, 500ms, 2m, 12h or 7d")
	}
	*t = timeFlag(d)
	return nil
}

// parseDuration is time.ParseDuration that also takes days, as in 7d or 1d12h.
func parseDuration(text string) (time.Duration, error) {
	const mostDays = 100 * 365

	count, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		return time.ParseDuration(text)
	}
	days, err := strconv.ParseFloat(count, 64)
	var more time.Duration
	if err == nil && rest != "" {
		more, err = time.ParseDuration(rest)
	}
	if err != nil || !(0 <= days && days <= mostDays) || more < 0 || more > mostDays*24*time.Hour {
		return 0, errors.New("it must be a length of time, such as 30s, 12h or 7d")
	}
	return time.Duration(days*float64(24*time.Hour)) + more, nil
}

// A secondsFlag is a number of seconds, or a duration with its unit.
type secondsFlag time.Duration

func (s *secondsFlag) String() string {
	return strconv.FormatFloat(time.Duration(*s).Seconds(), 'f', -1, 64)
}

func (s *secondsFlag) Set(text string) error {
	duration, err := time.ParseDuration(text)
	if err != nil {
		duration, err = time.ParseDuration(text + "s")
	}
	if err != nil || duration < 0 {
		return errors.New("it must be a number of seconds, such as 30")
	}
	*s = secondsFlag(duration)
	return nil
}

// A sizeFlag is a number of bytes.
type sizeFlag int64

func (s *sizeFlag) String() string {
	if *s == 0 {
		return ""
	}
	return unit.Size(float64(*s))
}

func (s *sizeFlag) Set(text string) error {
	bytes, ok := unit.ParseBytes(text)
	if !ok {
		return errors.New("give a size above zero, such as 512MB, 2GiB or 512Mi")
	}
	*s = sizeFlag(bytes)
	return nil
}

// checkOutputFile saves a minute of measuring that could not be kept.
func checkOutputFile(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("-o %s is a folder; give a file", path)
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("-o %s cannot be written; give a file in a folder that exists", path)
	}
	return nil
}
