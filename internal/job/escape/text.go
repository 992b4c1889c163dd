package escape

import (
	"bufio"
	"fmt"
	"io"

	"example.com/hotpath/internal/finding/diagnostic"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/sys/term"
)

// WriteJSON prints the report as one JSON document.
func (r Report) WriteJSON(w io.Writer) error {
	return term.WriteJSON(w, struct {
		Version int `json:"version"`
		Report
	}{1, r})
}

// WriteText prints each line with its values.
func (r Report) WriteText(w io.Writer) error {
	out, palette := bufio.NewWriter(w), term.PaletteFor(w)
	if len(r.Findings) == 0 {
		fmt.Fprintln(out, "Nothing goes to the heap.")
	}
	for i, f := range r.Findings {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if r.Measured && f.weight() == 0 && (i == 0 || r.Findings[i-1].weight() > 0) {
			fmt.Fprint(out, palette.Strong("These lines made no measured allocation themselves:"), "\n\n")
		}
		fmt.Fprint(out, palette.Strong(term.Escape(fmt.Sprintf("%s:%d  %s", f.File, f.Line, funcname.Short(f.Function)))))
		if f.weight() > 0 {
			fmt.Fprint(out, "   ", palette.Hot(f.shares()))
		}
		fmt.Fprintln(out)
		if f.text != "" {
			fmt.Fprintln(out, palette.Faint("  │ "+term.Escape(f.text)))
		}
		for _, reason := range f.reasons() {
			fmt.Fprintln(out, "  "+term.Escape(reason))
		}
	}
	return out.Flush()
}

func (f Finding) shares() string {
	return fmt.Sprintf("%.1f%% of allocations · %.1f%% of bytes", f.Share.AllocObjects*100, f.Share.AllocBytes*100)
}

// Diagnostics returns the findings for editors and code scanning.
func (r Report) Diagnostics() (list []diagnostic.Diagnostic) {
	for _, f := range r.Findings {
		f.Reason = f.why()
		if f.weight() > 0 {
			f.Costs = []string{f.shares()}
		}
		d := diagnostic.Of(f.Finding)
		d.Rule, d.About = "escape", "a value that the compiler puts on the heap"
		list = append(list, d)
	}
	return list
}
