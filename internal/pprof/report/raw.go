package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/profile"
)

// WriteRaw prints all that is in p, table by table, as pprof's -raw does.
func WriteRaw(w io.Writer, p *profile.Profile) error {
	out := bufio.NewWriterSize(w, 64<<10)
	writeRawHeader(out, &p.Header)
	writeRawSamples(out, p)
	fmt.Fprintln(out, "Locations")
	for _, loc := range p.Locations {
		writeRawLocation(out, p, loc)
	}
	fmt.Fprintln(out, "Mappings")
	for _, m := range p.Mappings {
		fmt.Fprintf(out, "%d: %#x/%#x/%#x %s %s %s%s%s%s\n", m.Serial, m.Start, m.Limit, m.Offset, m.File, m.BuildID,
			mark(m.HasFunctions, "[FN]"), mark(m.HasFiles, "[FL]"), mark(m.HasLines, "[LN]"), mark(m.HasInlineFrames, "[IN]"))
	}
	return out.Flush()
}

// WriteComments prints the comments of p, one to a line.
func WriteComments(w io.Writer, p *profile.Profile) error {
	out := bufio.NewWriter(w)
	for _, comment := range p.Comments {
		fmt.Fprintln(out, comment)
	}
	return out.Flush()
}

func mark(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func writeRawHeader(out *bufio.Writer, h *profile.Header) {
	for _, comment := range h.Comments {
		fmt.Fprintln(out, "Comment:", comment)
	}
	if h.DocURL != "" {
		fmt.Fprintln(out, "Doc:", h.DocURL)
	}
	fmt.Fprintf(out, "PeriodType: %s %s\nPeriod: %d\n", h.PeriodType.Name, h.PeriodType.Unit, h.Period)
	if h.TimeNanos != 0 {
		fmt.Fprintln(out, "Time:", time.Unix(0, h.TimeNanos))
	}
	if h.DurationNanos != 0 {
		fmt.Fprintf(out, "Duration: %.4v\n", time.Duration(h.DurationNanos)) // four characters, unit or not
	}
	types := make([]string, len(h.SampleTypes))
	for i, t := range h.SampleTypes {
		types[i] = t.String() + mark(t.Name == h.DefaultSampleType, "[dflt]")
	}
	fmt.Fprintf(out, "Samples:\n%s\n", strings.TrimSpace(strings.Join(types, " ")))
}

func writeRawSamples(out *bufio.Writer, p *profile.Profile) {
	labels := make([]string, len(p.LabelSets))
	for id, set := range p.LabelSets {
		labels[id] = rawLabels(set)
	}
	var stack []profile.LocationID
	for i := range p.Samples.Len() {
		for t := range p.SampleTypes {
			fmt.Fprintf(out, " %10d", p.Samples.Value(i, t))
		}
		line := append(out.AvailableBuffer(), ": "...)
		stack = p.Samples.Stack(i, stack)
		for _, id := range stack {
			line = append(strconv.AppendUint(line, p.Locations[id].Serial, 10), ' ')
		}
		out.Write(append(line, '\n'))
		out.WriteString(labels[p.Samples.Labels(i)])
	}
}

func rawLabels(set profile.LabelSet) string {
	texts, numbers := labelLines(set, func(group profile.LabelSet) string {
		return fmt.Sprintf("%s:[%s]", group[0].Key, joinValues(group, func(l profile.Label) string {
			return strconv.FormatInt(l.Number, 10) + mark(group.HasUnits(), " "+l.Unit)
		}))
	})
	line := func(parts []string) string {
		return mark(len(parts) > 0, strings.Repeat(" ", 16)+strings.Join(parts, " ")+"\n")
	}
	return line(texts) + line(numbers)
}

func writeRawLocation(out *bufio.Writer, p *profile.Profile, loc profile.Location) {
	fmt.Fprintf(out, "%6d: %#x ", loc.Serial, loc.Address)
	if loc.Mapping != profile.NoMapping {
		fmt.Fprintf(out, "M=%d ", p.Mappings[loc.Mapping].Serial)
	}
	out.WriteString(mark(loc.Folded, "[F] "))
	for i, line := range loc.Lines {
		f := p.Functions[line.Function]
		fmt.Fprintf(out, "%s%s %s:%d:%d s=%d", mark(i > 0, "\n             "),
			f.Name, f.File, line.Line, line.Column, f.StartLine)
		if f.SystemName != f.Name {
			fmt.Fprintf(out, "(%s)", f.SystemName)
		}
	}
	out.WriteByte('\n')
}
