package pprof

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/notice"
)

// A Format is a kind of report. Its name is a flag, and a command of the shell.
type Format struct {
	Name, Help   string
	TakesPattern bool // a regexp of the functions to show

	extension string   // set if the report is not for a terminal
	viewers   []string // programs to show it with, in the order to try them
	adjust    func(*query.Options)
	compute   func(*request) (drawing, error)
}

// IsText reports whether the report is for reading as it is, and not a file for another program.
func (f Format) IsText() bool { return f.extension == "" }

// A request is what a report is computed from.
type request struct {
	*query.View
	ctx     context.Context
	pattern *regexp.Regexp
	finder  func(srcfile.Reach) *srcfile.Finder
	log     *notice.Log
	memo    *report.Memo
}

// A drawing writes a report that has been computed.
type drawing func(io.Writer) error

// Formats lists the reports by name.
func Formats() []Format {
	formats := slices.Concat(tableFormats(), fileFormats(), pictureFormats(), listingFormats())
	slices.SortFunc(formats, func(a, b Format) int { return strings.Compare(a.Name, b.Name) })
	return formats
}

// FormatNamed finds a report by its name.
func FormatNamed(name string) (Format, bool) {
	for _, format := range Formats() {
		if format.Name == name {
			return format, true
		}
	}
	return Format{}, false
}

func allRows(o *query.Options) {
	if o.NodeCount == query.DefaultNodeCount {
		o.NodeCount = 0
	}
}

func untrimmed(o *query.Options) { o.Trim = false }

func everyAddress(o *query.Options) { o.Trim, o.Granularity = false, query.Addresses }

func tableFormats() []Format {
	top := func(r *request) (drawing, error) { return report.NewTop(r.View, r.memo).Write, nil }
	tree := func(r *request) (drawing, error) {
		t, err := report.NewTree(r.View, r.pattern, r.memo)
		return t.Write, err
	}
	return []Format{
		{Name: "top", Help: "the costliest functions, as a table", adjust: allRows, compute: top},
		{Name: "text", Help: "the same as top", adjust: allRows, compute: top},
		{Name: "json", Help: "the table of top, as JSON", adjust: allRows, compute: func(r *request) (drawing, error) {
			table := report.NewTop(r.View, r.memo)
			return func(w io.Writer) error { return table.WriteJSON(w, r.log.Warnings()) }, nil
		}},
		{Name: "tree", Help: "the costliest functions, each with its callers and callees", compute: tree},
		{
			Name: "peek", Help: "the callers and callees of the functions that match",
			TakesPattern: true, adjust: untrimmed, compute: tree,
		},
		{Name: "traces", Help: "every sample with its stack", compute: func(r *request) (drawing, error) {
			return func(w io.Writer) error { return report.WriteTraces(w, r.View) }, nil
		}},
		{Name: "tags", Help: "the cost of each label", compute: func(r *request) (drawing, error) {
			return report.NewTags(r.View).Write, nil
		}},
		{Name: "raw", Help: "all that is in the profile, as text", compute: func(r *request) (drawing, error) {
			return func(w io.Writer) error { return report.WriteRaw(w, r.Profile) }, nil
		}},
		{Name: "comments", Help: "the profile's comments", compute: func(r *request) (drawing, error) {
			return func(w io.Writer) error { return report.WriteComments(w, r.Profile) }, nil
		}},
		{Name: "folded", Help: "a line for each stack, for flame graph tools", compute: func(r *request) (drawing, error) {
			return report.NewStacks(r.View).WriteFolded, nil
		}},
	}
}

func fileFormats() []Format {
	callgrind := func(r *request) (drawing, error) { return report.NewCallgrind(r.View).Write, nil }
	return []Format{
		{
			Name: "proto", Help: "the profile in pprof's format, fit for default.pgo", extension: "pb.gz",
			compute: func(r *request) (drawing, error) {
				return report.Export(r.View).Encode, nil
			},
		},
		{
			Name: "topproto", Help: "the table of top in pprof's format", extension: "pb.gz", adjust: allRows,
			compute: func(r *request) (drawing, error) {
				return report.NewTop(r.View, r.memo).Export().Encode, nil
			},
		},
		{
			Name: "callgrind", Help: "the call graph in callgrind's format",
			extension: "callgraph.out", adjust: everyAddress, compute: callgrind,
		},
		{
			Name: "kcachegrind", Help: "the call graph, opened in KCachegrind", extension: "grind",
			viewers: []string{"kcachegrind"}, adjust: everyAddress, compute: callgrind,
		},
	}
}

func pictureFormats() []Format {
	graph := func(name, help, kind string, viewers ...string) Format {
		return Format{
			Name: name, Help: "the call graph" + help, extension: kind, viewers: viewers,
			compute: func(r *request) (drawing, error) {
				picture := report.NewDiagram(r.View).Picture()
				return func(w io.Writer) error { return picture.Render(r.ctx, w, kind) }, nil
			},
		}
	}
	return []Format{
		{Name: "dot", Help: "the call graph in Graphviz's language", compute: func(r *request) (drawing, error) {
			return report.NewDiagram(r.View).Picture().WriteDOT, nil
		}},
		{Name: "flame", Help: "a flame graph in SVG", extension: "svg", compute: func(r *request) (drawing, error) {
			return report.NewStacks(r.View).Flame().WriteSVG, nil
		}},
		graph("svg", " in SVG", "svg"),
		graph("web", ", opened in a browser", "svg", browsers()...),
		graph("eog", ", opened in eog", "svg", "eog"),
		graph("gif", " as a GIF (needs Graphviz)", "gif"),
		graph("png", " as a PNG (needs Graphviz)", "png"),
		graph("pdf", " as a PDF (needs Graphviz)", "pdf"),
		graph("ps", " in PostScript (needs Graphviz)", "ps"),
		graph("evince", ", opened in Evince (needs Graphviz)", "pdf", "evince"),
		graph("gv", ", opened in gv (needs Graphviz)", "ps", "gv --noantialias"),
	}
}
