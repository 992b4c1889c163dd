package shell

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/profile/query"
)

const examples = `Examples:
  top5 -cum              the five functions that cost most with their callees
  top Parse -runtime     only samples through Parse, and none through the runtime
  list Parse             the source of Parse, with the cost of each line
  web Parse              the call graph around Parse, in a browser
  svg >graph.svg         any report into a file
  lines                  from now on, a row for each line
  focus=Parse            from now on, only samples through Parse; ":" clears the filters
`

func (s *shell) help(topic string) (string, error) {
	var text strings.Builder
	entry := func(name, help string) { fmt.Fprintf(&text, "  %-22s %s\n", name, help) }
	setting := func(s query.Setting) {
		entry(s.Name, s.Help)
		for _, choice := range s.Choices {
			entry("  "+choice.Name, choice.Help)
		}
	}

	if format, ok := pprof.FormatNamed(topic); ok {
		fmt.Fprintf(&text, "%s [N] [-cum] [FOCUS...] [-IGNORE...] [>FILE]\n  %s\n\n", usage(format), format.Help)
		entry("N", "show at most N rows or boxes")
		entry("-cum", "sort by cost including callees")
		entry("FOCUS, -IGNORE", "regexps of the samples to keep and to drop; for tags, of their labels")
		entry(">FILE", "write the report to a file")
	} else if found, ok := s.options.Setting(topic); ok {
		setting(found)
	} else if topic == "" {
		text.WriteString(examples + "\nCommands:\n")
		for _, format := range pprof.Formats() {
			entry(usage(format), format.Help)
		}
		entry("o, options", "the options with their values")
		entry("help NAME", "more on a command or an option")
		entry("q, quit, exit", "leave; so does Ctrl-D")
		text.WriteString("\nOptions, set with NAME=VALUE:\n")
		for _, each := range s.options.Settings() {
			setting(each)
		}
	} else {
		return "", fmt.Errorf(`there is no command or option %q; "help" lists them`, topic)
	}
	return text.String(), nil
}

func usage(format pprof.Format) string {
	if format.TakesPattern {
		return format.Name + " REGEXP"
	}
	return format.Name
}

func (s *shell) listOptions() string {
	var lines []string
	for _, setting := range s.options.Settings() {
		value, choices := setting.String(), setting.ChoiceNames()
		switch setting.Name {
		case "granularity":
			value = cmp.Or(value, string(query.Functions))
		case "sample_index":
			if index, err := s.Profile.SelectType(value); err == nil {
				value = s.Profile.SampleTypes[index].Name
			}
			choices = s.Profile.TypeNames()
		}
		line := fmt.Sprintf("  %-25s = %s", setting.Name, cmp.Or(value, `""`))
		if choices != nil {
			line = fmt.Sprintf("%-50s %s [%s]", line, remark, strings.Join(choices, " | "))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
