package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/intern"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// maxTags is how many tags of one kind hang from a box in a diagram.
const maxTags = 4

// A tag is the part of a vertex's cost that has certain labels.
type tag struct {
	name string
	size int64 // of the objects, if the tag is for an allocation size
	Cost
}

// vertexTags holds the tags of a vertex by name.
type vertexTags struct {
	texts map[string]*tag
	sizes map[string]map[string]*tag // by the text tag that they fall under, or ""
}

// tagLabels is what a diagram shows of a label set.
type tagLabels struct {
	text  string // a line for each text label
	sizes []tag
}

const sizeKey = "bytes"

func newTagLabels(v *query.View, set profile.LabelSet) (labels tagLabels) {
	var lines []string
	for _, l := range set {
		if l.Numeric && l.Key == sizeKey {
			labels.sizes = append(labels.sizes, tag{
				name: unit.Format(l.Number, v.LabelUnits[sizeKey], v.Options.Unit), size: l.Number,
			})
		} else if !l.Numeric && l.Key != profile.BaseLabel {
			lines = append(lines, l.Key+":"+l.Text)
		}
	}
	slices.Sort(lines)
	labels.text = strings.Join(lines, "\n")
	return labels
}

// sumTags returns the tags of the vertices that are not below nodefraction.
func sumTags(g *Graph, vertices []*Vertex) map[*Vertex]*vertexTags {
	labels := make([]tagLabels, len(g.View.LabelSets))
	for id, set := range g.View.LabelSets {
		labels[id] = newTagLabels(g.View, set)
	}
	all := make(map[*Vertex]*vertexTags, len(vertices))
	for _, v := range vertices {
		all[v] = &vertexTags{map[string]*tag{}, map[string]map[string]*tag{}}
	}
	for _, part := range splitByLabels(g, vertices, labels) {
		tags, l := all[part.vertex], labels[part.labels]
		if l.text != "" {
			addTag(tags.texts, tag{name: l.text}, part.Cost)
		}
		for _, size := range l.sizes {
			if tags.sizes[l.text] == nil {
				tags.sizes[l.text] = map[string]*tag{}
			}
			addTag(tags.sizes[l.text], size, part.Cost)
		}
	}
	light := func(_ string, t *tag) bool { return max(abs(t.Flat.Sum), abs(t.Cum.Sum)) < g.nodeCutoff }
	for _, tags := range all {
		maps.DeleteFunc(tags.texts, light)
		for _, sizes := range tags.sizes {
			maps.DeleteFunc(sizes, light)
		}
	}
	return all
}

func addTag(tags map[string]*tag, first tag, cost Cost) {
	if tags[first.name] == nil {
		tags[first.name] = &first
	}
	tags[first.name].add(cost)
}

func (c *Cost) add(other Cost) {
	c.Flat.Add(other.Flat)
	c.Cum.Add(other.Cum)
}

type labelledCost struct {
	vertex *Vertex
	labels profile.LabelSetID
	stamp  int
	Cost
}

// splitByLabels returns the cost of each vertex under each label set that shows.
func splitByLabels(g *Graph, vertices []*Vertex, labels []tagLabels) []labelledCost {
	byNode := make([]*Vertex, g.nodes.Len())
	for _, v := range vertices {
		byNode[v.id] = v
	}
	var parts []labelledCost
	var index intern.Pairs
	for i := range g.View.Samples.Len() {
		w, set := g.View.Weight(i), g.View.Samples.Labels(i)
		if w == (query.Weight{}) || labels[set].text == "" && labels[set].sizes == nil {
			continue
		}
		for depth, frame := range g.nodes.Frames(i) {
			v := byNode[frame.Node()]
			if v == nil {
				continue
			}
			id, added := index.Number(uint32(v.id), uint32(set))
			if added {
				parts = append(parts, labelledCost{vertex: v, labels: set})
			}
			part := &parts[id]
			if depth == 0 {
				part.Flat.Add(w)
			}
			if part.stamp != i+1 {
				part.stamp = i + 1
				part.Cum.Add(w)
			}
		}
	}
	return parts
}

// flatCount returns the number of tags that have a flat cost.
func (t *vertexTags) flatCount() (count int) {
	for _, tags := range append(slices.Collect(maps.Values(t.sizes)), t.texts) {
		for _, tag := range tags {
			if tag.Flat.Sum != 0 {
				count++
			}
		}
	}
	return count
}

func sortTags(tags []*tag, byFlat bool) []*tag {
	slices.SortFunc(tags, func(a, b *tag) int {
		if order := bySize(a.Cum.Sum, b.Cum.Sum); order != 0 && !byFlat {
			return order
		}
		return cmp.Or(bySize(a.Flat.Sum, b.Flat.Sum), cmp.Compare(a.name, b.name))
	})
	return tags
}

// sizeRanges reduces size tags to maxTags. The heaviest each gather the sizes
// that are nearest to them.
func sizeRanges(sizes map[string]*tag, sizeUnit string, byFlat bool) []*tag {
	tags := sortTags(slices.Collect(maps.Values(sizes)), byFlat)
	if len(tags) <= maxTags {
		return tags
	}
	var groups [maxTags][]*tag
	for i, t := range tags {
		nearest := i
		if i >= maxTags {
			distance := func(group int) float64 { return math.Abs(float64(t.size) - float64(tags[group].size)) }
			nearest = 0
			for group := range maxTags {
				if distance(group) < distance(nearest) {
					nearest = group
				}
			}
		}
		groups[nearest] = append(groups[nearest], t)
	}

	ranges := make([]*tag, maxTags)
	for i, group := range groups {
		var sum Cost
		low, high := group[0].size, group[0].size
		for _, t := range group {
			sum.add(t.Cost)
			low, high = min(low, t.size), max(high, t.size)
		}
		ranges[i] = &tag{
			name: unit.Format(low, sizeUnit, unit.Auto) + mark(len(group) > 1, ".."+unit.Format(high, sizeUnit, unit.Auto)),
			Cost: Cost{query.Weight{Sum: sum.Flat.Value()}, query.Weight{Sum: sum.Cum.Value()}},
		}
	}
	return sortTags(ranges, byFlat)
}
