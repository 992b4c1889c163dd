package workbench

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// A sourceSet is the source code of one input. The two of a comparison may have different texts under one name.
type sourceSet struct {
	*Input
	*srcfile.Finder
	search    srcfile.Options
	functions func() map[string][]*profile.Function // of all its profiles, by name
	wallTypes func() []int                          // of each profile; finding one may take a pass over its samples
}

// newSourceSet returns nil if in is.
func newSourceSet(in *Input, options Options, reach srcfile.Reach) *sourceSet {
	if in == nil {
		return nil
	}
	e := &sourceSet{
		Input: in, search: srcfile.Options{SearchPath: options.SourcePath, TrimPath: options.TrimPath, Reach: reach},
	}
	e.Finder = srcfile.NewFinder(in.Recording.Search(e.search))
	e.functions = sync.OnceValue(func() map[string][]*profile.Function {
		return in.functionsBy(func(f *profile.Function) string { return f.Name })
	})
	e.wallTypes = sync.OnceValue(func() (types []int) {
		for _, p := range in.Profiles {
			types = append(types, attribute.WallType(p.Profile))
		}
		return types
	})
	return e
}

// functionsBy groups the functions of all profiles.
func (in *Input) functionsBy(key func(*profile.Function) string) map[string][]*profile.Function {
	groups := map[string][]*profile.Function{}
	for _, p := range in.Profiles {
		for i := range p.Functions {
			f := &p.Functions[i]
			groups[key(f)] = append(groups[key(f)], f)
		}
	}
	return groups
}

func (e *sourceSet) open(f *profile.Function) (*srcfile.File, error) {
	if f == nil || f.File == "" || f.Name == "" {
		return nil, errors.New("the profile does not say which file has this function")
	}
	return e.Open(f.File, hintOf(f))
}

func hintOf(f *profile.Function) srcfile.Hint {
	return srcfile.Hint{Function: f.Name, StartLine: int(f.StartLine)}
}

// exactText returns a file as it was when it ran, or nil if that is not known.
func (e *sourceSet) exactText(name string, hint srcfile.Hint) *srcfile.File {
	if e.Recording == nil {
		return nil
	}
	if file, _ := e.Open(name, hint); e.isExact(file) {
		return file
	}
	return nil
}

func (e *sourceSet) isExact(file *srcfile.File) bool {
	if file == nil || file.Changed() {
		return false
	}
	return file.Kept() || slices.Contains(slices.Collect(maps.Values(e.checksums())), file.Checksum())
}
