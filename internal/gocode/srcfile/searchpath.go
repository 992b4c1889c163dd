package srcfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
)

// TrimPath returns a file's name as pprof's reports show it: without the first
// prefix in the list trimPath that it has. If that list is empty, the name is
// cut after a folder that is called like one in the list searchPath.
func TrimPath(name, trimPath, searchPath string) string {
	portable := filepath.ToSlash(name)
	rest := func(after string) string { return name[len(name)-len(after):] }
	if trimPath == "" {
		for _, dir := range filepath.SplitList(searchPath) {
			if _, after, found := strings.Cut(portable, "/"+filepath.Base(dir)+"/"); found {
				return rest(after)
			}
		}
	}
	for _, prefix := range filepath.SplitList(filepath.ToSlash(trimPath)) {
		if after, found := strings.CutPrefix(portable, strings.TrimSuffix(prefix, "/")+"/"); found {
			return rest(after)
		}
	}
	// Bazel compiles in this folder.
	if after, found := strings.CutPrefix(portable, "/proc/self/cwd/"); found {
		return rest(strings.TrimPrefix(after, "./"))
	}
	return name
}

// pprofName returns the name that pprof looks for. It trims once for the report
// and again for the search, when the working directory is the default path.
func (f *Finder) pprofName(name string) string {
	shown := filepath.Clean(TrimPath(name, f.options.TrimPath, f.options.SearchPath))
	return TrimPath(shown, f.options.TrimPath, f.searchPath())
}

func (f *Finder) searchPath() string {
	return cmp.Or(f.options.SearchPath, f.dir())
}

// openAsPprof opens an absolute name as it is, and looks for a relative one in
// each folder of the search path and above it.
func (f *Finder) openAsPprof(name string) (*File, error) {
	name = f.pprofName(name)
	if filepath.IsAbs(name) {
		return f.read(name)
	}
	for _, start := range filepath.SplitList(f.searchPath()) {
		for dir := range upFrom(start) {
			file, err := f.read(f.absolute(filepath.Join(dir, name)))
			if _, refused := errors.AsType[refusal](err); err == nil || refused {
				return file, err
			}
		}
	}
	return nil, f.notOnPath(name)
}

func (f *Finder) notOnPath(name string) error {
	return fmt.Errorf("could not find file %s on path %s", name, f.searchPath())
}

// upFrom yields dir and each folder above it.
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && filepath.Dir(at) != at; {
			at = filepath.Dir(at)
		}
	}
}
