package holders

import (
	"cmp"
	"io"
	"slices"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// A Holder is the objects of one path, without those of longer paths.
type Holder struct {
	Path string `json:"path"`
	Root string `json:"root"`
	Place
	Type        string   `json:"type,omitempty"`
	Bytes       int64    `json:"bytes"`
	Objects     int64    `json:"objects"`
	SharedBytes int64    `json:"shared_bytes,omitempty"` // the part that is held in other ways too
	Also        []string `json:"also_held_through,omitempty"`
	Allocated   []Site   `json:"allocated"`
	Stored      []Place  `json:"stored,omitempty"` // into the innermost container on the path
}

// Holders lists the paths that have bytes of their own, the largest first.
func (r *Report) Holders() []*Holder {
	list, byPath := []*Holder{}, map[string]*Holder{}
	r.Top.each(func(n *Node, chain []*Node) {
		if n.Bytes == 0 {
			return
		}
		path, root := pathOf(chain), rootOf(chain)
		h := byPath[path]
		if h == nil {
			h = &Holder{Path: path, Root: pathOf(root), Place: root[len(root)-1].Place, Allocated: []Site{}}
			list, byPath[path] = append(list, h), h
		}
		h.Type, h.Bytes, h.Objects = cmp.Or(h.Type, n.Type), h.Bytes+n.Bytes, h.Objects+n.Objects
		h.Allocated = addSites(h.Allocated, n.Allocated, 1)
		if slices.ContainsFunc(chain, (*Node).isShared) {
			h.SharedBytes += n.Bytes
		}
		for _, above := range chain {
			if len(above.Stored) > 0 && (len(h.Stored) == 0 || above.IsContainer) {
				h.Stored = above.Stored
			}
			if len(above.Also) > 0 {
				h.Also = above.Also
			}
		}
	})
	slices.SortStableFunc(list, func(a, b *Holder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return list
}

// addSites adds a multiple of some sites to a list that the caller owns.
func addSites(list, more []Site, factor int64) []Site {
	for _, s := range more {
		s.Bytes *= factor
		if i := slices.IndexFunc(list, func(t Site) bool { return t.Place == s.Place && t.Function == s.Function }); i >= 0 {
			list[i].Bytes += s.Bytes
		} else {
			list = append(list, s)
		}
	}
	sortSites(list)
	return list
}

// WriteJSON prints the report as one document.
func (r *Report) WriteJSON(w io.Writer) error {
	type pathFinding struct {
		Path     string `json:"path"`
		Retained int64  `json:"retained_bytes"`
		Finding
	}
	findings := []pathFinding{}
	r.Top.each(func(n *Node, chain []*Node) {
		for _, f := range n.Findings {
			findings = append(findings, pathFinding{pathOf(chain), n.Retained, f})
		}
	})
	slices.SortStableFunc(findings, func(a, b pathFinding) int { return cmp.Compare(b.Retained, a.Retained) })
	var base int64
	if r.Base != nil {
		base = r.Base.Top.Retained
	}
	return term.WriteJSON(w, struct {
		Version  int             `json:"version"`
		Live     int64           `json:"live_bytes"`
		Base     int64           `json:"base_live_bytes,omitempty"`
		Typed    int64           `json:"typed_bytes,omitempty"`
		Marked   int64           `json:"last_collection_bytes,omitempty"`
		Pause    float64         `json:"pause_seconds,omitempty"`
		Holders  []*Holder       `json:"holders"`
		Findings []pathFinding   `json:"findings"`
		Warnings notice.Warnings `json:"warnings"`
	}{1, r.Top.Retained, base, r.Typed, r.Marked, r.Pause.Seconds(), r.Holders(), findings, r.Warnings})
}
