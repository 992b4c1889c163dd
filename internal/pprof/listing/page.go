package listing

import (
	"bufio"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

//go:embed page.css
var styleSheet string

const pageStart = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s · hotpath</title>
<style>
%s</style>
`

// A page writes HTML. Whatever comes from a profile or a file goes through printf.
type page struct {
	*bufio.Writer
	view *query.View
}

// printf escapes every argument that is not a number.
func (p page) printf(format string, args ...any) {
	escaped := make([]any, len(args))
	for i, arg := range args {
		escaped[i] = arg
		if !isNumber(arg) {
			escaped[i] = html.EscapeString(term.EscapeLines(fmt.Sprint(arg)))
		}
	}
	fmt.Fprintf(p, format, escaped...)
}

func isNumber(arg any) bool {
	switch arg.(type) {
	case int, uint64, float64:
		return true
	}
	return false
}

// Write prints the listing as one HTML page that has no script and loads nothing.
func (l *WebListing) Write(w io.Writer) error {
	p := page{bufio.NewWriterSize(w, 64<<10), l.View}
	fmt.Fprintf(p, pageStart, html.EscapeString(term.Escape(l.Pattern)), styleSheet)
	p.printf("<header>\n<h1>Source of <code>%s</code></h1>\n<ul class=about>", l.Pattern)
	for _, fact := range slices.Concat(report.Describe(l.View), l.View.ActiveFilters(), []string{"Total: " + l.View.Format(l.View.Total)}) {
		p.printf("<li>%s", fact)
	}
	p.printf("</ul>\n")
	for _, warning := range l.Warnings {
		p.printf("<p class=warning>%s</p>\n", warning)
	}
	p.printf("</header>\n<main>\n")
	if len(l.Sections) > 1 {
		p.contents(l.Sections)
	}
	for i, s := range l.Sections {
		p.section(i, s)
	}
	p.printf("</main>\n</html>\n")
	return p.Flush()
}

func (p page) contents(sections []*Section) {
	p.printf("<nav aria-label=Functions><div class='row head'><b>flat</b><b>cum</b><i></i><code>function</code></div>\n")
	for i, s := range sections {
		p.printf("<a class=row href=#f%d>", i)
		p.costs(s.Cost, p.view.Total)
		p.printf("<i></i><code>%s</code></a>\n", s.Name)
	}
	p.printf("</nav>\n")
}

func (p page) section(index int, s *Section) {
	v := p.view
	p.printf("<section id=f%d>\n<h2>%s</h2>\n<p class=facts><span>%s</span><span>%s flat · %s cum · %s of total</span></p>\n",
		index, s.Name, s.File, v.Format(s.Flat.Value()), v.Format(s.Cum.Value()), unit.Percent(s.Cum.Value(), v.Total))
	if s.Err != nil {
		p.printf("<p class=warning>%s. Name the folder of the source with -source_path.</p>\n", s.Err)
	}
	p.printf("<div class=code><div><div class='row head'><b>flat</b><b>cum</b><i>line</i></div>\n")
	largest := s.largestLine()
	for _, line := range s.Lines {
		steps := s.Steps[line.Number]
		unfolds := slices.ContainsFunc(steps, func(step Step) bool { return step.Text != "" || len(step.Calls) > 0 })
		if unfolds {
			p.printf("<details><summary class=row>")
		} else {
			p.printf("<div class=row>")
		}
		p.costs(line.Cost, largest)
		p.printf("<i>%d</i><code>%s</code>", line.Number, strings.TrimPrefix(line.Text, "\ufeff"))
		if unfolds {
			p.printf("</summary><div class=steps>\n")
			p.steps(steps, largest)
			p.printf("</div></details>\n")
		} else {
			p.printf("</div>\n")
		}
	}
	p.printf("</div></div>\n</section>\n")
}

func (p page) steps(steps []Step, largest int64) {
	var previous Step
	for i, step := range steps {
		if i > 0 && step.Text != "" && step.Address != previous.Address+uint64(previous.Size) {
			p.printf("<hr>")
		}
		shared := 0
		for shared < min(len(step.Calls), len(previous.Calls)) && step.Calls[shared] == previous.Calls[shared] {
			shared++
		}
		for depth := shared; depth < len(step.Calls); depth++ {
			call := step.Calls[depth]
			p.printf("<div class='row call'><b></b><b></b><i></i><code>%s%s <small>%s %s</small></code></div>\n",
				indent(depth), call.Text, call.Function, position(call.File, call.Line))
		}
		p.printf("<div class=row>")
		p.costs(step.Cost, largest)
		p.printf("<i></i><code>%s<small>%x</small>  %s</code></div>\n", indent(len(step.Calls)), step.Address, step.Text)
		previous = step
	}
}

func indent(depth int) string { return strings.Repeat("   ", depth) }

func (p page) costs(cost report.Cost, largest int64) {
	for _, w := range []query.Weight{cost.Flat, cost.Cum} {
		switch value := w.Value(); {
		case value == 0:
			p.printf("<b></b>")
		case value < 0:
			p.printf("<b class=gain style=--heat:%.2f>%s</b>", heat(w, largest), p.view.Format(value))
		default:
			p.printf("<b style=--heat:%.2f>%s</b>", heat(w, largest), p.view.Format(value))
		}
	}
}

// heat returns the size of a cost against the largest, from 0 to 1.
func heat(w query.Weight, largest int64) float64 {
	if largest == 0 {
		return 0
	}
	return min(float64(max(w.Value(), -w.Value()))/float64(largest), 1)
}

func (s *Section) largestLine() (largest int64) {
	for _, line := range s.Lines {
		for _, w := range []query.Weight{line.Flat, line.Cum} {
			largest = max(largest, w.Value(), -w.Value())
		}
	}
	return largest
}
