package workbench

import (
	"cmp"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/term"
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

	By       query.Granularity `json:"by,omitempty"`       // what it stands for, unless that is a function
	Function string            `json:"function,omitempty"` // the short name of the function that it is a part of
	Bundled  int               `json:"bundled,omitempty"`  // in a flame graph: it has only a key, and stands for so many frames
}

// size is about how many bytes the name takes in an answer.
func (n Name) size() int {
	const frame, escaped = 80, len(`\u003c`)
	size := frame
	for _, text := range []string{n.ID, n.Short, n.Package, n.File, n.Function, string(n.By)} {
		for _, c := range []byte(text) {
			size++
			if c < ' ' || strings.IndexByte(`<>&"\`, c) >= 0 {
				size += escaped - 1
			}
		}
	}
	return size
}

// A namer describes the nodes of a scene.
type namer struct {
	nodes       nodes
	granularity query.Granularity
	functions   []*profile.Function // by node: one that it stands for, or nil
	isOwn       func(function, file string) bool
	fileLabels  map[string]string // nil unless the nodes are files
	shorts      func() []string   // by node; a search needs all at each key that is typed
}

func (w *Workbench) newNamer(v *query.View, granularity query.Granularity, nodes nodes) *namer {
	n := &namer{nodes: nodes, granularity: granularity, functions: make([]*profile.Function, nodes.Len()), isOwn: w.isOwn}
	// Backwards, so that in a comparison the base's functions give way.
	for id, loc := range slices.Backward(v.Locations) {
		frames := nodes.At(profile.LocationID(id))
		for i, line := range loc.Lines {
			n.functions[frames[i].Node()] = &v.Functions[line.Function]
		}
	}
	if granularity == query.Files {
		n.fileLabels = fileLabels(nodes)
	}
	n.shorts = sync.OnceValue(func() []string {
		shorts := make([]string, nodes.Len())
		for id := range shorts {
			shorts[id] = n.short(nodes.Node(report.NodeID(id)))
		}
		return shorts
	})
	return n
}

const (
	longestName  = 4000 // is past any real name, and keeps an absurd one from filling an answer
	longestLabel = 160
)

func (n *namer) id(id report.NodeID) string { return idOf(n.nodes.Node(id)) }

func idOf(node report.Node) string {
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
	name := Name{ID: idOf(node), Short: n.short(node), Key: spellKey(keyOf(node)), Line: node.Line}
	if n.granularity != query.Functions {
		name.By = n.granularity
	}
	if function := shortName(name.ID); !groupsFunctions(n.granularity) && function != name.Short {
		name.Function = function
	}
	if f := n.functions[id]; f != nil {
		name.Package, name.Own = clip(funcname.Package(f.Name, f.File), longestName), n.isOwn(f.Name, f.File)
		if n.granularity != query.Packages {
			name.File = clip(cmp.Or(node.File, f.File), longestName)
		}
	}
	return name
}

func (n *namer) short(node report.Node) string {
	switch n.granularity {
	case query.Packages:
	case query.Files:
		node.File = n.fileLabels[node.File]
	default:
		node.Name, node.File = funcname.Short(node.Name), lastElements(node.File, 1)
	}
	if node.Line < 0 { // see alignment
		node.Line = -node.Line
		return term.Escape(abridge(node.String()+" (before)", longestLabel))
	}
	return term.Escape(abridge(node.String(), longestLabel))
}

func shortName(function string) string {
	return term.Escape(abridge(funcname.Short(function), longestLabel))
}

// fileLabels gives each file its folder, and more of its path until no other file has the same label.
func fileLabels(n nodes) map[string]string {
	labels := map[string]string{}
	for id := range report.NodeID(n.Len()) {
		labels[n.Node(id).File] = ""
	}
	unsettled := slices.Collect(maps.Keys(labels))
	for elements := 2; len(unsettled) > 0; elements++ {
		uses := map[string]int{}
		for _, file := range unsettled {
			labels[file] = lastElements(file, elements)
			uses[labels[file]]++
		}
		unsettled = slices.DeleteFunc(unsettled, func(file string) bool {
			return uses[labels[file]] == 1 || len(labels[file]) > longestLabel
		})
	}
	return labels
}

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

// abridge is clip for a label. It takes out the middle, as names differ most at their ends.
func abridge(text string, letters int) string {
	if len(text) <= letters && utf8.ValidString(text) {
		return text
	}
	runes := []rune(text)
	if len(runes) <= letters {
		return string(runes)
	}
	head := letters / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(letters-head-1):])
}

// A Pick says which nodes the user means, in the terms of a Name.
type Pick struct {
	ID   string `json:"id"`
	Line int64  `json:"line,omitempty"` // 0 is all lines
	Key  string `json:"key,omitempty"`  // tells apart the rows that agree in the others, such as namesakes in two files
}

// isNamed reports whether an ID is the one that was picked, or one of its instantiations.
func isNamed(id, picked string) bool {
	return id == picked || strings.Contains(picked, anyTypes) && genericName(id) == picked
}

// choose marks the nodes of a pick.
func (n nodes) choose(pick Pick) []bool {
	chosen := make([]bool, n.Len())
	for id := range chosen {
		node := n.Node(report.NodeID(id))
		isOnLine := pick.Line == 0 || node.Line == pick.Line
		chosen[id] = isOnLine && isNamed(idOf(node), pick.ID) && (pick.Key == "" || spellKey(keyOf(node)) == pick.Key)
	}
	return chosen
}

// selected marks the nodes of the query's selection.
func (s evaluation) selected() []bool {
	pick := Pick{s.Selected, s.Line, s.Key}
	if g := s.names.granularity; g != query.Lines && g != query.Addresses {
		pick.Line = 0
	}
	return s.nodes.choose(pick)
}

// A nameTable lists each name of an answer once.
type nameTable struct {
	*namer
	matches   []bool
	list      []Name
	positions map[report.NodeID]int
	bytes     int
}

func (s evaluation) newNameTable() *nameTable {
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
