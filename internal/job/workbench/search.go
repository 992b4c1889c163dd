package workbench

import (
	"regexp"
	"strconv"
	"strings"

	"example.com/hotpath/internal/pprof/report"
)

// matches marks the nodes that the search finds, and is nil without one. It looks
// at the names on the screen, or else "compile" would find all of cmd/compile. Full
// names count for a search that has a slash, or that finds nothing without them.
// A report searches in the same way, in ui/src/search.ts.
func (s evaluation) matches() []bool {
	search := strings.TrimSpace(s.Search)
	if search == "" {
		return nil
	}
	// Go's names are full of brackets and stars, so a search is tried both as text and as a regexp.
	plain := strings.ToLower(search)
	var pattern *regexp.Regexp
	if regexp.QuoteMeta(search) != search {
		pattern, _ = regexp.Compile("(?i)" + search)
	}
	finds := func(text string) bool {
		return strings.Contains(strings.ToLower(text), plain) || pattern != nil && pattern.MatchString(text)
	}

	found := make([]bool, s.nodes.Len())
	for id, short := range s.names.shorts() {
		found[id] = finds(short)
	}
	if !strings.Contains(search, "/") && s.Through(found).Size != 0 {
		return found
	}
	for id := range report.NodeID(len(found)) {
		long := s.names.id(id)
		found[id] = found[id] || finds(long)
		if node := s.nodes.Node(id); !found[id] && node.Line != 0 {
			found[id] = finds(long + " " + node.File + ":" + strconv.FormatInt(node.Line, 10))
		}
	}
	return found
}

// matched returns the cost of the samples in which the search finds a frame, or nil.
func (s evaluation) matched(matches []bool) *Amount {
	if matches == nil {
		return nil
	}
	return new(s.amount(s.Through(matches)))
}
