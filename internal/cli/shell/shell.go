// Package shell is pprof's interactive shell, for a terminal or a pipe.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/notice"
)

type shell struct {
	*pprof.Explorer
	options query.Options
}

// Run answers the commands on stdin until that ends. As in pprof, only reports
// go to standard output, and a command that fails does not end the shell.
func Run(ctx context.Context, explorer *pprof.Explorer, options query.Options, stdin io.Reader, stderr io.Writer) error {
	explorer.Interactive, options.CompactLabels = true, true
	s := &shell{explorer, options}
	s.greet()
	readLine := newLineReader(stdin, explorer.Stdout, stderr, s.completions)
	for {
		line, err := readLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if words := strings.Fields(line); len(words) > 0 && slices.Contains([]string{"q", "quit", "exit"}, words[0]) {
			return nil
		}
		if err := s.execute(ctx, strings.TrimSpace(line)); errors.Is(err, context.Canceled) {
			s.Reporter.Note("interrupted")
		} else if err != nil {
			s.Reporter.Note(err.Error())
		}
	}
}

func (s *shell) greet() {
	unfiltered := query.Defaults()
	unfiltered.SampleIndex, unfiltered.Mean = s.options.SampleIndex, s.options.Mean
	unfiltered.Unit, unfiltered.DivideBy = s.options.Unit, s.options.DivideBy
	if view, err := query.New(s.Profile, unfiltered); err != nil {
		s.Reporter.Warn(notice.Warningf("flag", "%v", err))
	} else {
		s.Reporter.Note(strings.Join(append(report.Describe(view), view.Warnings...), "\n"))
	}
	s.Reporter.Note(`Start with "top". "help" lists the commands, and "o" the options.`)
}

func (s *shell) execute(ctx context.Context, line string) error {
	if line == "" || s.shortcut(line) {
		return nil
	}
	name, value, hasValue := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	if setting, ok := s.options.Setting(name); ok {
		return s.assign(setting, name, value, hasValue)
	}

	words := strings.Fields(line)
	switch words[0] {
	case "o", "options":
		s.Reporter.Note(s.listOptions())
		return nil
	case "help":
		text, err := s.help(strings.Join(words[1:], " "))
		if err == nil {
			s.Reporter.Note(text)
		}
		return err
	}
	command, err := parseCommand(words, s.options)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return s.Report(ctx, command.format, command.pattern, command.options)
}

// shortcut carries out ":", which clears the filters, and the name of a sample
// type, which selects it.
func (s *shell) shortcut(line string) bool {
	o := &s.options
	if line == ":" {
		o.Focus, o.Ignore, o.Hide, o.TagFocus, o.TagIgnore = "", "", "", "", ""
		return true
	}
	for _, name := range s.Profile.TypeNames() {
		switch line {
		case "total_" + name:
			o.Mean = false
		case "mean_" + name:
			o.Mean = true
		case name:
		default:
			continue
		}
		o.SampleIndex = name
		return true
	}
	return false
}

// remark starts the comment that "o" puts after a value, so that its lines can be pasted back.
const remark = "//:"

func (s *shell) assign(setting query.Setting, name, value string, hasValue bool) error {
	if i := strings.LastIndex(value, remark); i >= 0 {
		value = value[:i]
	}
	if value = strings.TrimSpace(value); value == `""` {
		value = ""
	}
	switch {
	case name != setting.Name: // one of its choices, as in "lines" or "cum=true"
		if on, err := query.ParseBool(value); err != nil || !on {
			return fmt.Errorf("%s cannot be turned off; choose another with %s=%s",
				name, setting.Name, strings.Join(setting.ChoiceNames(), "|"))
		}
		value = name
	case !hasValue && !setting.IsBool():
		return fmt.Errorf("%s needs a value, as in %[1]s=VALUE", name)
	case name == "sample_index":
		index, err := s.Profile.SelectType(value)
		if err != nil {
			return err
		}
		value = s.Profile.SampleTypes[index].Name
	}
	return setting.Set(value)
}
