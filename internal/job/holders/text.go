package holders

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

func abs(n int64) int64 { return max(n, -n) }

// A printer writes a report as du would.
type printer struct {
	*finding.Page
	whole, least int64
	isChange     bool
}

// WriteText prints the holders that have at least a share of the heap, or a finding.
func (r *Report) WriteText(w io.Writer, share float64) error {
	p := printer{Page: finding.NewPage(w), whole: r.Top.Retained, isChange: r.Base != nil}
	if p.isChange {
		p.whole = 0
		r.Top.each(func(n *Node, _ []*Node) { p.whole += abs(n.Bytes) })
	}
	p.least = max(1, int64(share*float64(p.whole)))
	p.Paragraph("", "", term.Escape(r.headline()))
	p.Println("")
	p.children(r.Top, 0)
	return p.Flush()
}

func (r *Report) headline() string {
	if r.Base != nil {
		before := r.Base.Top.Retained
		return fmt.Sprintf("The live heap of %s went from %s to %s.", r.Title, size(before), size(before+r.Top.Retained))
	}
	var objects int64
	r.Top.each(func(n *Node, _ []*Node) { objects += n.Objects })
	text := fmt.Sprintf("The live heap of %s is %s in %s objects.", r.Title, size(r.Top.Retained), number(objects))
	if r.Pause > 0 {
		text += fmt.Sprintf(" It was stopped for %v.", r.Pause.Round(100*time.Microsecond))
	}
	return text
}

func (p printer) shows(n *Node) bool {
	return abs(n.Retained) >= p.least || len(n.Findings) > 0 && n.Retained > 0 || slices.ContainsFunc(n.Children, p.shows)
}

func (p printer) children(parent *Node, depth int) {
	rest := Node{}
	hidden := 0
	var shown []Node
	for _, n := range parent.Children {
		if p.shows(n) {
			shown = append(shown, p.pastPassages(n))
		} else {
			rest.Retained, hidden = rest.Retained+n.Retained, hidden+1
		}
	}
	slices.SortStableFunc(shown, func(a, b Node) int { return cmp.Compare(b.Retained, a.Retained) })
	for _, n := range shown {
		p.node(&n, depth)
	}
	if hidden > 0 && (depth == 0 || abs(rest.Retained) >= p.least && hidden < len(parent.Children)) {
		p.Println(p.Faint(p.figures(&rest, depth) + unit.Count(hidden, "smaller holder")))
	}
}

// isPassage reports whether there is nothing to say of a node but that it leads to its first child.
func (p printer) isPassage(n *Node) bool {
	if len(n.Children) == 0 || len(n.Findings)+len(n.Also) > 0 || n.Place.File != "" {
		return false
	}
	others := n.Retained - n.Children[0].Retained
	return !n.IsContainer && abs(others) < p.least && !slices.ContainsFunc(n.Children[1:], p.shows)
}

func (p printer) figures(n *Node, depth int) string {
	amount := size(abs(n.Retained))
	if p.isChange && n.Retained < 0 {
		amount = "-" + amount
	} else if p.isChange {
		amount = "+" + amount
	}
	share := unit.Share(float64(abs(n.Retained)) / float64(max(1, p.whole)))
	return fmt.Sprintf("%8s %5s  %s", amount, share, strings.Repeat("  ", depth))
}

// pastPassages returns the first node from n down that is no passage, with the steps to it.
func (p printer) pastPassages(n *Node) Node {
	step, stored := n.Step, n.Stored
	for p.isPassage(n) {
		next := n.Children[0]
		if n.isShared() || next.isShared() {
			step += " "
		}
		if n, step = next, step+next.Step; len(n.Stored) > 0 {
			stored = n.Stored
		}
	}
	end := *n
	end.Step, end.Stored = step, stored
	return end
}

func (p printer) node(n *Node, depth int) {
	figures, kind := p.figures(n, depth), term.Clip(n.Type, 60)
	details := slices.DeleteFunc([]string{kind, n.Count}, func(s string) bool { return s == "" })
	line := p.Hot(figures) + p.Strong(term.Escape(n.Step)) + "  " + term.Escape(strings.Join(details, ", "))
	if n.Place.File != "" {
		line = strings.TrimRight(line, " ") + "  " + p.Faint(term.Escape(n.Place.String()))
	}
	p.Println(line)

	indent := strings.Repeat(" ", len(figures)+2)
	var notes []string
	if allocated := p.allocated(n); allocated != "" {
		notes = append(notes, "allocated at "+allocated)
	}
	if len(n.Stored) > 0 {
		notes = append(notes, "stored at "+firstOf(n.Stored, 3))
	}
	if len(n.Also) > 0 {
		notes = append(notes, "also held through "+firstOf(n.Also, 2))
	}
	p.Note(indent, term.Escape(strings.Join(notes, "; ")))
	for _, f := range n.Findings {
		p.Paragraph(indent, term.Escape(f.Rule)+":", term.Escape(finding.Sentences(f.Why, f.Advice)))
	}
	p.children(n, depth+1)
}

func firstOf[T any](list []T, most int) string {
	var words []string
	for _, item := range list[:min(most, len(list))] {
		words = append(words, fmt.Sprint(item))
	}
	if len(list) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(list)-most)
	}
	return strings.Join(words, ", ")
}

// allocated names the lines of a node's own bytes, if those are worth showing.
func (p printer) allocated(n *Node) string {
	if abs(n.Bytes) < p.least {
		return ""
	}
	var lines []string
	for _, s := range n.Allocated {
		if share := float64(s.Bytes) / float64(n.Bytes); share >= 0.9 {
			return s.String()
		} else if share >= 0.1 {
			lines = append(lines, fmt.Sprintf("%s (%s)", s.Place, unit.Share(share)))
		}
	}
	return firstOf(lines, 3)
}
