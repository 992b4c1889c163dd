package cli

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rules"
)

func writeOverview(w io.Writer) {
	fmt.Fprint(w, `hotpath finds out why a Go program is slow, fixes it, and proves the gain.

  hotpath explain ./parser        run a package's benchmarks and name its costly lines
  hotpath explain cpu.pb.gz       the same for a profile
  hotpath fix ./parser            rewrite what is safe to rewrite, and measure it
  hotpath verify                  is my own change the same in behaviour, and faster?
  hotpath pprof -top cpu.pb.gz    go tool pprof, faster
`)
	for _, t := range tasks() {
		fmt.Fprintf(w, "\n%s:\n", t.name)
		for _, c := range t.commands {
			fmt.Fprintf(w, "  %-11s %s\n", c.name, c.summary)
		}
	}
	fmt.Fprint(w, "\n\"hotpath help COMMAND\" shows a command's examples and flags.\n\"hotpath help rule\" lists the reasons for being slow that it knows.\n")
}

func writeRuleHelp(w io.Writer, names []string) error {
	if len(names) == 0 {
		fmt.Fprint(w, rules.Index(), "\"hotpath help rule NAME\" explains one.\n")
	}
	for _, name := range names {
		rule, ok := rules.Lookup(name)
		if !ok {
			return fmt.Errorf(`there is no rule %q; "hotpath help rule" lists them`, name)
		}
		fmt.Fprint(w, rules.Help(rule))
	}
	return nil
}

// writeHelp lists the flags after the command's own text, except those that the
// text has a line for.
func writeHelp(w io.Writer, c command, flags *flag.FlagSet) {
	fmt.Fprintf(w, "%s\nFlags:\n", c.help)
	flags.VisitAll(func(f *flag.Flag) {
		if strings.Contains(c.help, "\n  -"+f.Name+" ") {
			return
		}
		value, usage := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "-1", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprint(w, flagLine(f.Name, value, usage))
	})
}

func flagLine(name, value, usage string) string {
	return fmt.Sprintf("  %-24s %s\n", "-"+name+" "+strings.ToUpper(value), usage)
}
