package holders

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/gocode/stores"
)

// Name gives a finding about live memory the holders that have most of what its lines allocated.
func (r *Report) Name(f *finding.Finding) {
	var found []finding.Holder
	var total int64
	for _, h := range r.Holders() {
		named := finding.Holder{Path: h.Path, File: h.File, Line: h.Line}
		for _, site := range h.Allocated {
			if f.Covers(site.File, site.Line) {
				named.Bytes += site.Bytes
			}
		}
		if len(h.Stored) > 0 {
			named.Stored = h.Stored[0].String()
		}
		found, total = append(found, named), total+named.Bytes
	}
	found = slices.DeleteFunc(found, func(h finding.Holder) bool { return h.Bytes <= total/5 })
	var parts []string
	for _, h := range found {
		parts = append(parts, fmt.Sprintf("%s (%s)%s", h.Path, size(h.Bytes), storedAt(h)))
	}
	if len(found) > 0 {
		f.Holders, f.Advice = found, finding.Sentences("It is held by "+strings.Join(parts, "; ")+".", f.Advice)
	}
}

func storedAt(h finding.Holder) string {
	if h.Stored == "" {
		return ""
	}
	return ", stored at " + path.Base(h.Stored)
}

// Suggest gives findings about live memory the likely holders, from their source alone.
// Where that cannot be read, they stay as they are.
func Suggest(ctx context.Context, findings []*finding.Finding) {
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	modules := map[string]*stores.Index{}
	for _, f := range findings {
		if f.Source == nil || f.Source.Outdated() || srcfile.IsLibrary(f.Function, f.Source.Path) {
			continue
		}
		root := gotool.ModuleRoot(filepath.Dir(f.Source.Path))
		if _, known := modules[root]; !known && root != "" {
			modules[root], _ = stores.Load(ctx, gotool.Selection{WorkDir: root, Patterns: []string{"./..."}})
		}
		if modules[root] != nil {
			suggest(f, modules[root].Candidates(f.Source.Path, f.Line, f.EndLine))
		}
	}
}

func suggest(f *finding.Finding, candidates []*stores.Variable) {
	var parts []string
	for _, v := range candidates {
		place := placeOf(v.Position)
		h := finding.Holder{
			Path: v.Name, File: place.File, Line: place.Line, Stored: placeOf(v.Stores[0]).String(), IsCandidate: true,
		}
		part := h.Path + storedAt(h)
		if v.OnlyGrows {
			part += ", from which nothing deletes"
		}
		f.Holders, parts = append(f.Holders, h), append(parts, part)
	}
	if len(parts) > 0 {
		f.Advice = finding.Sentences(f.Advice, "Candidates for the holder, from the source alone: "+
			strings.Join(parts, "; ")+". hotpath holders -pid N measures it.")
	}
}
