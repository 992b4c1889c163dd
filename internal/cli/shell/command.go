package shell

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/profile/query"
)

// A command asks for a report. Its options hold for that report alone.
type command struct {
	format  pprof.Format
	pattern string
	options query.Options
}

// parseCommand reads REPORT[N] [PATTERN] [N] [-cum] [FOCUS...] [-IGNORE...] [>FILE].
func parseCommand(words []string, options query.Options) (command, error) {
	name := strings.TrimRight(words[0], "0123456789")
	args := words[1:]
	if count := words[0][len(name):]; count != "" {
		args = slices.Insert(args, 0, count)
	}
	format, known := pprof.FormatNamed(name)
	if !known {
		if _, isSetting := options.Setting(words[0]); isSetting {
			return command{}, fmt.Errorf("%s is an option; set it with %[1]s=%s", words[0], strings.Join(words[1:], " "))
		}
		return command{}, fmt.Errorf(`there is no command %q; "help" lists them`, words[0])
	}

	c := command{format: format, options: options}
	if format.TakesPattern {
		if len(args) == 0 {
			return command{}, fmt.Errorf("%s needs a regexp of function names, as in: %[1]s main", name)
		}
		c.pattern, args = args[0], args[1:]
	}
	var focus, ignore []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch count, err := strconv.ParseInt(arg, 10, 32); {
		case err == nil:
			c.options.NodeCount = int(count)
		case arg == ">" && i+1 == len(args):
			return command{}, errors.New("the name of a file must follow >")
		case arg == ">":
			i++
			c.options.Output = args[i]
		case arg[0] == '>':
			c.options.Output = arg[1:]
		case arg == "-cum" || arg == "--cum":
			c.options.Sort = query.ByCum
		case arg == "-":
		case arg[0] == '-':
			ignore = append(ignore, arg[1:])
		default:
			focus = append(focus, arg)
		}
	}

	focusOption, ignoreOption := &c.options.Focus, &c.options.Ignore
	if name == "tags" {
		focusOption, ignoreOption = &c.options.TagFocus, &c.options.TagIgnore
	}
	if focus != nil {
		*focusOption = strings.Join(focus, "|")
	}
	if ignore != nil {
		*ignoreOption = strings.Join(ignore, "|")
	}
	if c.options.NodeCount == query.DefaultNodeCount && (name == "top" || name == "text") {
		c.options.NodeCount = 10
	}
	return c, nil
}
