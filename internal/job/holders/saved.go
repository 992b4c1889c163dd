package holders

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/profile"
)

const titleComment = "holders of "

// Profile returns the report as a heap profile with a frame for each step of a path. A frame is
// named by its whole path, so that it can be told in a table. Labels have what is known of a holder.
func (r *Report) Profile() *profile.Profile {
	b := profile.NewBuilder(profile.Header{
		SampleTypes:       []profile.ValueType{{Name: "inuse_objects", Unit: "count"}, {Name: "inuse_space", Unit: "bytes"}},
		DefaultSampleType: "inuse_space", PeriodType: profile.ValueType{Name: "space", Unit: "bytes"}, Period: 1,
		TimeNanos: r.Time.UnixNano(), Comments: []string{titleComment + r.Title},
	})
	var path []profile.LocationID
	r.Top.each(func(n *Node, chain []*Node) {
		name := pathOf(chain)
		if n.isShared() && len(chain) > 1 {
			name += " " + n.Step
		}
		function := b.Function(profile.Function{Name: name, SystemName: name, File: n.Place.File})
		path = append(path[:len(chain)-1], b.Location(profile.Location{
			Mapping: profile.NoMapping, Lines: []profile.Line{{Function: function, Line: int64(n.Place.Line)}},
		}))
		stack := slices.Clone(path)
		slices.Reverse(stack)
		b.AppendSample(stack, []int64{n.Objects, n.Bytes}, b.LabelSet(n.labels()))
	})
	return b.Profile()
}

func (n *Node) labels() profile.LabelSet {
	var labels []profile.Label
	add := func(key, text string) {
		if text != "" {
			labels = append(labels, profile.Label{Key: key, Text: text})
		}
	}
	add("type", n.Type)
	add("count", n.Count)
	if n.IsContainer {
		add("kind", "container")
	}
	for _, s := range n.Allocated {
		add("allocated", fmt.Sprintf("%d %q %s", s.Bytes, s.Function, s.Place))
	}
	for _, place := range n.Stored {
		add("stored", place.String())
	}
	for _, path := range n.Also {
		add("also", path)
	}
	for _, f := range n.Findings {
		add("finding", fmt.Sprintf("%s %q %q", f.Rule, f.Why, f.Advice))
	}
	return profile.NewLabelSet(labels...)
}

// readLabel ignores what it does not understand, as other tools may have added that.
func (n *Node) readLabel(l profile.Label) {
	parsePlace := func(text string) Place {
		colon := max(0, strings.LastIndexByte(text, ':'))
		line, _ := strconv.Atoi(strings.TrimPrefix(text[colon:], ":"))
		return Place{text[:colon], line}
	}
	switch l.Key {
	case "type":
		n.Type = l.Text
	case "count":
		n.Count = l.Text
	case "kind":
		n.IsContainer = true
	case "allocated":
		var s Site
		text := strings.NewReader(l.Text)
		if _, err := fmt.Fscanf(text, "%d %q", &s.Bytes, &s.Function); err == nil {
			s.Place = parsePlace(strings.TrimSpace(l.Text[len(l.Text)-text.Len():]))
			n.Allocated = addSites(n.Allocated, []Site{s}, 1)
		}
	case "stored":
		n.Stored = append(n.Stored, parsePlace(l.Text))
	case "also":
		n.Also = append(n.Also, l.Text)
	case "finding":
		var f Finding
		if _, err := fmt.Sscanf(l.Text, "%s %q %q", &f.Rule, &f.Why, &f.Advice); err == nil {
			n.Findings = append(n.Findings, f)
		}
	}
}

// Read reads a report that was saved as its Profile.
func Read(file io.Reader) (*Report, error) {
	const advice = "save one with hotpath holders -pid N -o FILE"
	p, err := profile.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	if len(p.Comments) == 0 || !strings.HasPrefix(p.Comments[0], titleComment) || len(p.SampleTypes) != 2 {
		return nil, errors.New("this profile has no holders, which a heap profile cannot tell; " + advice)
	}
	r := &Report{Title: p.Comments[0][len(titleComment):], Time: time.Unix(0, p.TimeNanos), Top: new(Node)}
	nodes := children{}
	for i := range p.Samples.Len() {
		n, path := r.Top, ""
		for _, id := range slices.Backward(p.Samples.Stack(i, nil)) {
			for _, line := range p.Locations[id].Lines {
				f := p.Functions[line.Function]
				n = nodes.of(n, strings.TrimSpace(strings.TrimPrefix(f.Name, path)))
				n.Place = Place{f.File, int(line.Line)}
				if !n.isShared() || path == "" {
					path = f.Name
				}
			}
		}
		n.Objects, n.Bytes = n.Objects+p.Samples.Value(i, 0), n.Bytes+p.Samples.Value(i, 1)
		for _, label := range p.LabelSets[p.Samples.Labels(i)] {
			n.readLabel(label)
		}
	}
	r.Top.sumAll()
	return r, nil
}

// children finds or makes the child of a node for a step.
type children map[childKey]*Node

type childKey struct {
	parent *Node
	step   string
}

func (c children) of(parent *Node, step string) *Node {
	key := childKey{parent, step}
	if c[key] == nil {
		c[key] = &Node{Step: step}
		parent.Children = append(parent.Children, c[key])
	}
	return c[key]
}

func (n *Node) sumAll() {
	for _, child := range n.Children {
		child.sumAll()
	}
	n.sum()
}

// Since returns the change from base to r. What it says of a holder is from r, if that has it.
func (r *Report) Since(base *Report) *Report {
	change := &Report{Title: r.Title, Time: r.Time, Top: new(Node), Warnings: r.Warnings, Pause: r.Pause, Base: base}
	nodes := children{}
	var add func(to, from *Node, sign int64)
	add = func(to, from *Node, sign int64) {
		to.Bytes, to.Objects = to.Bytes+sign*from.Bytes, to.Objects+sign*from.Objects
		to.Allocated = addSites(to.Allocated, from.Allocated, sign)
		to.Type, to.Place = cmp.Or(to.Type, from.Type), cmp.Or(to.Place, from.Place)
		if sign > 0 {
			to.Stored, to.Also, to.Findings = from.Stored, from.Also, from.Findings
			to.Count, to.IsContainer = from.Count, from.IsContainer
			if to.Count != "" {
				to.Count = "now " + to.Count
			}
		}
		for _, child := range from.Children {
			add(nodes.of(to, child.Step), child, sign)
		}
	}
	add(change.Top, r.Top, 1)
	add(change.Top, base.Top, -1)
	change.Top.sumAll()
	return change
}
