package holders

import (
	"context"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/gocode/stores"
	"example.com/hotpath/internal/measure/heap"
	"example.com/hotpath/internal/sys/notice"
)

// patience bounds the reading of a module. With a cold build cache, go first compiles all that it imports.
const patience = 20 * time.Second

// A source joins holders to the code on this machine.
type source struct {
	finder *srcfile.Finder
	files  map[string]string // where each file of the binary is, or its own name
	names  *strings.Replacer // of roots
	index  *stores.Index     // or nil
}

func openSource(ctx context.Context, h *heap.Heap, built *gotool.Package, warnings *notice.Warnings) *source {
	s := &source{finder: srcfile.NewFinder(srcfile.Options{Reach: srcfile.Nearby}), files: map[string]string{}}
	var selection gotool.Selection
	hint := srcfile.Hint{Function: h.Main.Function, StartLine: h.Main.StartLine}
	if built != nil {
		selection = built.Selection()
	} else if main, err := s.finder.Open(h.Main.File, hint); err == nil {
		selection = gotool.SelectFiles([]string{main.Path})
		if h.Tags != "" {
			selection.Flags = []string{"-tags=" + h.Tags}
		}
	} else {
		warnings.Add("no-source", "the source is not here, so the lines that store are not known; run hotpath in its module")
		return s
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var err error
	s.index, err = loadOwn(ctx, selection, h.Packages)
	if ctx.Err() != nil {
		warnings.Add("no-source",
			"the source was not read in time, so the lines that store are not known; run go build first")
	} else if err != nil {
		warnings.Add("no-source", "the lines that store are not known, as the source cannot be read: %v", err)
	}
	return s
}

// loadOwn reads a main package, with those that it imports from its module or are otherwise the user's.
func loadOwn(ctx context.Context, main gotool.Selection, own []string) (*stores.Index, error) {
	packages, err := main.List(ctx, true)
	if err != nil {
		return nil, err
	}
	main.Patterns = slices.Clip(main.Patterns)
	isFiles := strings.HasSuffix(main.Patterns[0], ".go") // go takes no package beside those
	for _, p := range packages {
		if p.DepOnly && !isFiles && (p.Module != nil && p.Module.Main || slices.Contains(own, p.ImportPath)) {
			main.Patterns = append(main.Patterns, p.ImportPath)
		}
	}
	return stores.Load(ctx, main)
}

// locate returns the path on this machine of a file that the binary names.
func (s *source) locate(name, function string) string {
	if _, known := s.files[name]; !known {
		s.files[name] = name
		if file, err := s.finder.Open(name, srcfile.Hint{Function: function}); err == nil {
			s.files[name] = file.Path
		}
	}
	return s.files[name]
}

func placeOf(p token.Position) Place {
	return Place{filepath.ToSlash(finding.DisplayPath(p.Filename)), p.Line}
}

// nameTemporaries finds the variables that the compiler has left out of DWARF, and that are known only by their type.
func (s *source) nameTemporaries(top *heap.Holder) {
	roots := slices.Clone(top.Children)
	for _, h := range top.Children {
		if h.Step == heap.SharedStep {
			roots = append(roots, h.Children...)
		}
	}
	spelling := strings.NewReplacer("uint8", "byte", "int32", "rune", "interface{}", "any", " ", "")
	array := regexp.MustCompile(`^\*\[\d+\]`) // that of a slice
	var renamed []string
	for _, h := range roots {
		typeName, isInferred := strings.CutPrefix(h.Decl.Name, "(")
		if s.index == nil || !isInferred || h.Root == nil || len(h.Children) == 0 && h.Bytes == 0 {
			continue
		}
		typeName = spelling.Replace(array.ReplaceAllString(strings.TrimSuffix(typeName, ")"), "[]"))
		function := strings.TrimSuffix(h.Step, h.Decl.Name)
		var names []string
		line := h.Root.Line
		for _, v := range s.index.Needed(s.locate(h.Root.File, ""), h.Root.Line) {
			_, name, _ := strings.Cut(v.Name, ".")
			isKnown := slices.ContainsFunc(roots, func(other *heap.Holder) bool { return other.Step == function+name })
			fits := spelling.Replace(v.Type) == typeName || typeName == "map" && strings.HasPrefix(v.Type, "map[")
			if fits && !isKnown {
				names, line = append(names, name), v.Position.Line
			}
		}
		if len(names) == 1 {
			renamed = append(renamed, h.Step, function+names[0])
			h.Decl.Name, h.Type, h.Root.Line = names[0], typeName, line
		} else if len(names) > 1 {
			renamed = append(renamed, h.Step, function+"("+strings.Join(names, " or ")+")")
			h.Type = typeName
		}
	}
	s.names = strings.NewReplacer(renamed...)
}

// join gives a node its places, and returns the variable or field that it is, or nil.
// Only a root is looked up however small it is.
func (s *source) join(n *Node, least int64) (v *stores.Variable) {
	n.Step = s.names.Replace(n.Step)
	for i, path := range n.Also {
		n.Also[i] = s.names.Replace(path)
	}
	for i, site := range n.Allocated {
		n.Allocated[i].File = finding.DisplayPath(s.locate(site.File, site.Function))
	}
	decl, root := n.held.Decl, n.held.Root
	if root != nil && root.File != "" {
		file := s.locate(root.File, "")
		n.Place = Place{finding.DisplayPath(file), root.Line}
		if s.index != nil && n.Retained >= least {
			v = s.index.Local(file, root.Line, decl.Name)
		}
	} else if s.index != nil && decl.Package != "" && (root != nil || n.Retained >= least) {
		if v = s.index.Lookup(decl.Package, decl.Type, decl.Name); v != nil && root != nil {
			n.Place = placeOf(v.Position)
		}
	}
	if v == nil {
		return nil
	}
	if !n.IsContainer && root == nil && n.held.Values > 1 && len(v.Stores) > 1 {
		return v // those lines fill the field in all values of its type, and not just in the ones on this path
	}
	for _, position := range v.Stores {
		isAllocating := func(site Site) bool { return site.Place == placeOf(position) }
		if n.IsContainer || root != nil || !slices.ContainsFunc(n.Allocated, isAllocating) {
			n.Stored = append(n.Stored, placeOf(position))
		}
	}
	return v
}
