package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A component is somebody else's code in the binary: a module, or Go itself.
type component struct {
	name, root string
	packages   []string // the folders of those that are linked
}

// notices returns the licences of all that is linked for the target.
func (t target) notices(goVersion string) ([]byte, error) {
	components, err := t.components(goVersion)
	if err != nil {
		return nil, err
	}
	text := []byte("hotpath contains the following software of others, under their terms.\n")
	for _, c := range components {
		paths := c.noticeFiles()
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", c.name, c.root)
		}
		for _, path := range paths {
			notice, err := os.ReadFile(filepath.Join(c.root, path))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n%s\n%s: %s\n%[1]s\n\n%[4]s\n", strings.Repeat("=", 80), c.name, filepath.ToSlash(path), bytes.TrimRight(notice, "\n"))
		}
	}
	return text, nil
}

func (t target) components(goVersion string) ([]component, error) {
	out, err := t.runGo("list", "-deps", "-json=Dir,Root,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	byName := map[string]component{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p struct {
			Dir, Root string
			Module    *struct{ Path, Version string } // nil in the standard library
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		name := "Go " + goVersion
		if p.Module != nil {
			name = p.Module.Path + " " + p.Module.Version
		}
		if p.Module == nil || p.Module.Path != mainPackage {
			byName[name] = component{name, p.Root, append(byName[name].packages, p.Dir)}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b component) int { return strings.Compare(a.name, b.name) }), nil
}

// noticeFiles returns paths below the root. It looks in each package and above
// it, as code that a module has taken from elsewhere keeps its own licence.
func (c component) noticeFiles() []string {
	found := map[string]bool{}
	for _, dir := range c.packages {
		for dir, _ = filepath.Rel(c.root, dir); filepath.IsLocal(dir); dir = filepath.Join(dir, "..") {
			entries, _ := os.ReadDir(filepath.Join(c.root, dir))
			for _, entry := range entries {
				if !entry.IsDir() && isNotice(entry.Name()) {
					found[filepath.Join(dir, entry.Name())] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func isNotice(name string) bool {
	return filepath.Ext(name) != ".go" && slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"},
		func(stem string) bool { return strings.HasPrefix(strings.ToUpper(name), stem) })
}
