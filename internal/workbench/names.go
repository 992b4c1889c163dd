package workbench

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/funcname"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/query"
	"example.com/hotpath/internal/report"
	"example.com/hotpath/internal/term"
)

// A Name is a function, or what else the granularity makes a row of.
type Name struct {
	ID      string `json:"id"` // the function, package or file in full: what a selection holds
	Short   string `json:"short"`
	Key     string `json:"key"` // stands for it in the path of a zoom
	Package string `json:"package,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int64  `json:"line,omitempty"`
	Own     bool   `json:"own,omitempty"`   // it is the user's code
	Match   bool   `json:"match,omitempty"` // of the search
}

// size is about how many bytes the name takes in an answer.
func (n Name) size() int {
	const frame, escaped = 80, len(`\u003c`)
	size := frame
	for _, text := range []string{n.ID, n.Short, n.Package, n.File} {
		for _, c := range []byte(text) {
			if size++; c < ' ' || strings.IndexByte(`<>&"\`, c) >= 0 {
				size += escaped - 1
			}
		}
	}
	return size
}

// A namer describes the nodes of a scene.
type namer struct {
	nodes       *report.Nodes
	granularity query.Granularity
	functions   []*profile.Function // by node: one that it stands for, or nil
	isOwn       func(function, file string) bool
}

func (w *Workbench) newNamer(v *query.View, nodes *report.Nodes) *namer {
	n := &namer{nodes, v.Options.Granularity, make([]*profile.Function, nodes.Len()), w.isOwn}
	// Backwards, so that in a comparison the base's functions give way.
	for id, loc := range slices.Backward(v.Locations) {
		for i, line := range loc.Lines {
			n.functions[nodes.At(profile.LocationID(id))[i].Node()] = &v.Functions[line.Function]
		}
	}
	return n
}

// longestName is past any real name, and keeps an absurd one from filling an answer.
const longestName = 4000

func (n *namer) id(id report.NodeID) string {
	node := n.nodes.Node(id)
	if node.Name == "" {
		node.Line, node.Column, node.Address = 0, 0, 0
		return clip(node.String(), longestName)
	}
	return clip(node.Name, longestName)
}

func (n *namer) key(id report.NodeID) uint32 { return keyOf(n.nodes.Node(id)) }

// keyOf is the same under any filter, and in any run of hotpath.
func keyOf(node report.Node) uint32 {
	hash := fnv.New32a()
	hash.Write([]byte(node.String()))
	return hash.Sum32()
}

const keyBase = 36

func spellKey(key uint32) string { return strconv.FormatUint(uint64(key), keyBase) }

func (n *namer) name(id report.NodeID) Name {
	node := n.nodes.Node(id)
	name := Name{ID: n.id(id), Key: spellKey(keyOf(node)), Line: node.Line}
	if f := n.functions[id]; f != nil {
		name.Package, name.Own = clip(funcname.Package(f.Name, f.File), longestName), n.isOwn(f.Name, f.File)
		if n.granularity != query.Packages {
			name.File = clip(cmp.Or(node.File, f.File), longestName)
		}
	}
	switch n.granularity {
	case query.Packages:
	case query.Files:
		node.File = lastElements(node.File, 2)
	default:
		node.Name, node.File = funcname.Short(node.Name), lastElements(node.File, 1)
	}
	name.Short = term.Escape(clip(node.String(), 160))
	return name
}

func shortName(function string) string { return term.Escape(clip(funcname.Short(function), 160)) }

func lastElements(path string, count int) string {
	start := len(path)
	for ; count > 0 && start >= 0; count-- {
		start = strings.LastIndexAny(path[:start], `/\`)
	}
	return path[start+1:]
}

// clip returns text as it will come back from a browser: valid, and of a bounded length.
func clip(text string, limit int) string {
	if len(text) > limit {
		for limit > 0 && !utf8.RuneStart(text[limit]) {
			limit--
		}
		text = text[:limit] + "…"
	}
	if !utf8.ValidString(text) {
		return string([]rune(text))
	}
	return text
}

// selected marks the nodes of the query's selection.
func (s shot) selected() []bool {
	chosen := make([]bool, s.nodes.Len())
	for id := range chosen {
		line := s.nodes.Node(report.NodeID(id)).Line
		chosen[id] = s.names.id(report.NodeID(id)) == s.Selected && (s.Line == 0 || line == 0 || line == s.Line)
	}
	return chosen
}

// matches marks the nodes that the search finds, and is nil without one. Case does
// not count. Go's names are full of brackets and stars, so a search is tried both
// as plain text and as a regexp.
func (s shot) matches() []bool {
	if s.Search == "" {
		return nil
	}
	plain := strings.ToLower(s.Search)
	var pattern *regexp.Regexp
	if regexp.QuoteMeta(s.Search) != s.Search {
		pattern, _ = regexp.Compile("(?i)" + s.Search)
	}
	found := make([]bool, s.nodes.Len())
	for id := range found {
		node := s.nodes.Node(report.NodeID(id))
		title := node.String()
		found[id] = strings.Contains(strings.ToLower(title), plain) || pattern != nil && pattern.MatchString(title) ||
			strings.Contains(strings.ToLower(funcname.Short(node.Name)), plain)
	}
	return found
}

// A nameTable lists each name of an answer once.
type nameTable struct {
	*namer
	matches   []bool
	list      []Name
	positions map[report.NodeID]int
	bytes     int
}

func (s shot) newNameTable() *nameTable {
	return &nameTable{namer: s.names, matches: s.matches(), list: []Name{}, positions: map[report.NodeID]int{}}
}

func (t *nameTable) position(id report.NodeID) int {
	position, known := t.positions[id]
	if !known {
		name := t.name(id)
		name.Match = t.matches != nil && t.matches[id]
		position, t.positions[id] = len(t.list), len(t.list)
		t.list, t.bytes = append(t.list, name), t.bytes+name.size()
	}
	return position
}

// matched returns the cost of the samples in which the search finds a frame, or nil.
func (s shot) matched(matches []bool) *Amount {
	if matches == nil {
		return nil
	}
	return new(s.amount(s.Through(matches)))
}
