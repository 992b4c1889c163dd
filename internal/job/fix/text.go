package fix

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/term"
)

// WriteText prints the steps, the total and the patch. No other line can be taken
// for a part of a patch, so all of it can go to git apply.
func (r Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(term.Guard(w))
	for _, c := range r.Changes {
		c.write(out)
	}
	if r.Patch == "" {
		fmt.Fprintln(out, "Nothing was changed.")
	} else {
		r.writeTotal(out)
	}
	if shown := 3; len(r.Left) > 0 {
		fmt.Fprintln(out, "Costly, and without a rewrite:",
			term.Escape(strings.Join(r.Left[:min(len(r.Left), shown)], ", "))+". hotpath explain says why.")
	}
	switch {
	case r.Patch == "":
	case r.Written:
		fmt.Fprint(out, "This patch has been written to your files.\n\n", r.Patch)
	case r.PatchDir == ".":
		fmt.Fprint(out, "No file was changed. -w writes this patch, and git apply takes it.\n\n", r.Patch)
	default:
		fmt.Fprint(out, "No file was changed. -w writes this patch, and git apply takes it in ",
			term.Escape(r.PatchDir), ".\n\n", r.Patch)
	}
	return out.Flush()
}

func (c *Change) write(out io.Writer) {
	const indent = "          "
	verdict := c.Verdict
	if c.Undecided {
		verdict = "undecided"
	}
	fmt.Fprintf(out, "%-*s%s:%d  %s\n", len(indent), verdict, term.Escape(c.File), c.Line, c.Rule)
	say := func(text string) { fmt.Fprintln(out, indent+term.Escape(text)) }
	say(c.sentence())
	const shown = 3
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for i, g := range c.Gains {
		if i < shown || g.Verdict == compare.Worse {
			fmt.Fprintf(table, "%s  %s\t%s → %s\t%s%s\n",
				indent, term.Escape(g.Benchmark), duration(g.OldNs), duration(g.NewNs), g.change(), g.allocs(" allocs/op"))
		}
	}
	table.Flush()
	for _, f := range c.Functions {
		for _, line := range f.Brief() {
			say(line)
		}
	}
	switch {
	case c.Verdict == Kept && c.Assumes != "":
		say("It assumes that " + c.Assumes + ".")
	case c.Verdict == Offered && c.Applied:
		say("You have accepted it.")
	case c.Verdict == Offered:
		say("If that holds, -accept " + c.Rule + " applies it:")
	case c.Verdict == Rejected && c.Patch != "":
		say("The change was:")
	}
	for line := range strings.Lines(c.Patch) {
		// What is applied is in the patch at the end.
		if !c.Applied && isChangedLine(line) {
			say("  " + strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	}
	fmt.Fprintln(out)
}

func (c *Change) sentence() string {
	if c.Summary == "" {
		return "Not tried: " + c.Reason + "."
	}
	return strings.ToUpper(c.Summary[:1]) + c.Summary[1:] + ": " + c.Reason + "."
}

func isChangedLine(line string) bool {
	for _, header := range []string{"--- a/", "--- /dev/null", "+++ b/"} {
		if strings.HasPrefix(line, header) {
			return false
		}
	}
	return line[0] == '+' || line[0] == '-'
}

// change puts the verdict on the time into words.
func (g Gain) change() string {
	switch g.Verdict {
	case compare.Better:
		return times(g.Speedup) + " faster"
	case compare.Worse:
		return times(1/g.Speedup) + " slower"
	case compare.Same:
		return "the same"
	default:
		return "not decided"
	}
}

// allocs returns a further cell, which a program lacks.
func (g Gain) allocs(unit string) string {
	if g.isOfProgram() {
		return ""
	}
	return "\t" + count(g.OldAllocs) + " → " + count(g.NewAllocs) + unit
}

func (g Gain) isOfProgram() bool { return g.time.Unit.Name == compare.WallTime }

func duration(ns float64) string { return compare.FormatValue(ns, compare.Time) }

func (r Report) writeTotal(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	if slices.ContainsFunc(r.Benchmarks, Gain.isOfProgram) {
		fmt.Fprintln(table, "Program\tbefore\tafter\tin all")
	} else {
		fmt.Fprintln(table, "Benchmark\tbefore\tafter\tin all\tallocs/op")
	}
	for _, g := range r.Benchmarks {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s%s\n",
			term.Escape(g.Benchmark), duration(g.OldNs), duration(g.NewNs), g.change(), g.allocs(""))
	}
	table.Flush()
	if len(r.Benchmarks) > 1 {
		fmt.Fprintf(out, "The geometric mean is %s as fast.\n", times(r.Speedup))
	}
	fmt.Fprintln(out)
}

// times prints a factor to about three digits.
func times(factor float64) string {
	switch {
	case factor >= 100:
		return fmt.Sprintf("%.0fx", factor)
	case factor >= 10:
		return fmt.Sprintf("%.1fx", factor)
	}
	return fmt.Sprintf("%.2fx", factor)
}

// count prints a mean of whole numbers, with a decimal only where it tells.
func count(value float64) string {
	if value < 10 {
		return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}
