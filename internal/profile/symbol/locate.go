package symbol

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
)

// A Search says where the binaries of a profile are.
type Search struct {
	Binary, BuildID string // of the main program, from the command line
	Path            string // PPROF_BINARY_PATH; "" is $HOME/pprof/binaries
}

// Locate points the mappings of p at the binaries on the search path and applies
// the overrides. A profile with no mapping gets one that holds every location.
// It is meant for each input, before any merge, and returns p if nothing changes.
func Locate(p *profile.Profile, s Search, warn func(string)) *profile.Profile {
	e := editor{Profile: p}
	dirs := s.dirs()
	for i := range p.Mappings {
		if i == 0 && s.Binary != "" {
			continue
		}
		if file := findBinary(&p.Mappings[i], dirs, warn); file != "" {
			e.mapping(i).File = file
		}
	}
	if len(p.Mappings) == 0 {
		e.addPlaceholderMapping()
	}
	if s.Binary != "" {
		e.mapping(0).File = s.Binary
	}
	if s.BuildID != "" && e.Mappings[0].BuildID == "" {
		e.mapping(0).BuildID = s.BuildID
	}
	return e.Profile
}

// dirs returns the folders of the search path that exist: mostly, none.
func (s Search) dirs() []string {
	dirs := filepath.SplitList(s.Path)
	if s.Path == "" {
		home, _ := os.UserHomeDir()
		dirs = []string{filepath.Join(home, "pprof", "binaries")}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(cmp.Or(dir, "."))
		return err != nil
	})
}

func findBinary(m *profile.Mapping, dirs []string, warn func(string)) string {
	for _, dir := range dirs {
		tried := map[string]bool{}
		for _, path := range slices.Concat(pathsByBuildID(dir, m), pathsByName(dir, m)) {
			if tried[path] {
				continue
			}
			tried[path] = true
			b, err := Open(path)
			if err != nil {
				continue
			}
			b.Close()
			if m.BuildID == "" || b.IsBuildOf(m) {
				return path
			}
			warn(b.mismatch(m).Error())
		}
	}
	return ""
}

// pathsByBuildID has the layouts of pprof, perf and debuginfo packages.
func pathsByBuildID(dir string, m *profile.Mapping) []string {
	id := m.BuildID
	if !filepath.IsLocal(id) {
		return nil
	}
	paths := []string{filepath.Join(dir, id, filepath.Base(m.File))}
	entries, _ := os.ReadDir(filepath.Join(dir, id))
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, id, entry.Name()))
	}
	paths = append(paths, filepath.Join(dir, withoutVolume(m.File), id))
	if len(id) > 2 {
		paths = append(paths, filepath.Join(dir, id[:2], id[2:]+".debug"))
	}
	return paths
}

// pathsByName has a flat folder, a copy of the file system, and gdb's layouts.
func pathsByName(dir string, m *profile.Mapping) []string {
	if m.File == "" {
		return nil
	}
	whole := withoutVolume(m.File)
	parent, base := filepath.Split(whole)
	return []string{
		filepath.Join(dir, base),
		filepath.Join(dir, whole),
		filepath.Join(dir, whole+".debug"),
		filepath.Join(dir, parent, ".debug", base+".debug"),
		filepath.Join(dir, "usr", "lib", "debug", whole+".debug"),
	}
}

func withoutVolume(path string) string {
	return strings.TrimPrefix(path, filepath.VolumeName(path))
}
