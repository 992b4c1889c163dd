// Package srcfile finds and reads the source files that a profile names.
//
// A profile holds the paths of the machine that built the program, or import
// paths after a -trimpath build. A Finder looks where pprof looks, and then
// where the Go toolchain keeps such files. It never runs the go command.
//
// A profile is not trusted, so only files that hold source code are read, and only
// within a Reach.
package srcfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Options says where a Finder starts to look.
type Options struct {
	SearchPath, TrimPath string // pprof's -source_path and -trim_path
	Dir                  string // the working directory; "" is os.Getwd
	// BuildDir is where the program was built, if that is known. It is searched last.
	BuildDir string
	// Checksums has the File.Checksum that files had when they were profiled, by
	// their names in the profile.
	Checksums map[string]string
	// Edits has the text of files that differ from the disk, by path.
	Edits map[string][]byte
	// Archive comes before the disk. It may be nil.
	Archive *Archive
	Reach   Reach
}

// A Hint names a function that the profile places in a file. It tells the right
// file from others of the same name. It may be zero.
type Hint struct {
	Function  string
	StartLine int
}

// A Finder finds source files, and reads each once. It is safe for concurrent use.
type Finder struct {
	options Options

	dir           func() string
	toolchain     func() *toolchain
	project       func() *project
	checkout      func() *project // without the BuildDir
	restored      func() restoration
	nestedModules func() []module

	files   memo[string, *File] // by path on this machine
	plain   memo[string, *File] // pprof's choice, by name in the profile
	answers memo[question, *File]
	changed memo[*File, *File] // the copy that is marked as changed

	near, far memo[string, []match] // by name in the profile
}

type question struct {
	name string
	hint Hint
}

// NewFinder returns a Finder. It touches no file until it is used.
func NewFinder(options Options) *Finder {
	f := &Finder{options: options}
	f.dir = sync.OnceValue(func() string {
		dir, err := filepath.Abs(options.Dir)
		if err != nil {
			return cmp.Or(options.Dir, ".")
		}
		return dir
	})
	f.toolchain = sync.OnceValue(findToolchain)
	f.project = sync.OnceValue(func() *project { return findProject(f.startDirs()) })
	f.checkout = sync.OnceValue(func() *project { return findProject(f.userDirs()) })
	f.restored = sync.OnceValue(f.restore)
	f.nestedModules = sync.OnceValue(func() []module { return modulesBelow(f.project().tops) })
	return f
}

// Open returns the file that a profile calls name. If there is none, the error
// has the words that pprof prints in a listing.
func (f *Finder) Open(name string, hint Hint) (*File, error) {
	return f.answers.get(question{name, hint}, func() (*File, error) {
		file, err := f.findChecked(name, hint)
		if err == nil && !f.matchesProfile(file, hint) {
			return nil, &fs.PathError{Op: "open", Path: file.Path, Err: ErrOutside}
		}
		return file, err
	})
}

func (f *Finder) find(name string, hint Hint) (*File, error) {
	origin := parseProvenance(name, hint)
	plain, err := f.plain.get(name, func() (*File, error) { return f.openAsPprof(name) })
	if err == nil && !f.isNamesake(plain, origin, hint) {
		return plain, nil
	}
	if file := f.search(name, origin, hint); file != nil {
		return file, nil
	}
	if err != nil {
		return nil, err
	}
	if origin.isLibrary() && !origin.isAt(plain.Path) {
		return nil, f.notOnPath(f.pprofName(name))
	}
	return plain, nil // the function has left the file, which Drift reports
}

// isNamesake reports whether pprof's choice may be another file of the same
// name. Run in a folder called http, it takes ./server.go for net/http/server.go.
func (f *Finder) isNamesake(file *File, origin provenance, hint Hint) bool {
	switch {
	case origin.isLibrary() && origin.isAt(file.Path), slashed(file.Path) == origin.name:
		return false
	case origin.isLibrary() && f.options.TrimPath == "":
		return file.fit(hint) != fitExact
	}
	return hint.StartLine > 0 && file.fit(hint) == fitAbsent
}

// search looks in the places that pprof does not know.
func (f *Finder) search(name string, origin provenance, hint Hint) *File {
	if !isSourceName(origin.name) {
		return nil
	}
	if filepath.IsAbs(name) {
		if file, err := f.read(name); err == nil {
			return file
		}
	}
	if origin.module != "" {
		return f.bestOf(f.dependencyPaths(origin), hint, fitAbsent)
	}
	if file := f.bestOf(f.project().pathsOf(origin.name), hint, fitAbsent); file != nil {
		return file
	}
	if origin.standard != "" {
		least := fitUnknown
		if hint.StartLine == 0 {
			least = fitAbsent // see File.Drift
		}
		return f.bestOf(f.toolchain().standardPaths(origin), hint, least)
	}
	if file := f.bySuffix(origin.name, hint); file != nil {
		return file
	}
	// The main packages of the toolchain have no name that gives them away.
	origin.standard = belowGoRoot(origin.name)
	return f.bestOf(f.toolchain().standardPaths(origin), hint, fitExact)
}

// bestOf returns the first of the files that fit best, if that is well enough.
func (f *Finder) bestOf(paths []string, hint Hint, least fit) *File {
	var best *File
	for _, path := range paths {
		file, err := f.read(path)
		if err != nil {
			continue
		}
		fit := file.fit(hint)
		if fit == fitExact {
			return file
		}
		if fit >= least {
			best, least = file, fit+1
		}
	}
	return best
}

func (f *Finder) read(path string) (*File, error) {
	// On Windows, a look at \\host\share signs in to that host.
	if isShare(path) && !f.startsOn(filepath.VolumeName(path)) {
		return nil, &fs.PathError{
			Op: "open", Path: path, Err: errors.New("it is on another machine; name its folder with -source_path"),
		}
	}
	return f.files.get(path, func() (*File, error) {
		if text, ok := f.options.Edits[path]; ok {
			return newFile(path, string(text)), nil
		}
		if text, ok := f.restored().texts[path]; ok && isSourceName(filepath.ToSlash(path)) {
			file := newFile(path, text)
			file.kept, file.outdated = true, !isOnDisk(path, text)
			return file, nil
		}
		file, err := readFile(path)
		if err == nil && !f.hasNoProject() && !f.reaches(path) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: ErrOutside}
		}
		return file, err
	})
}

func isShare(path string) bool { return len(filepath.VolumeName(path)) > len("C:") }

func (f *Finder) startsOn(volume string) bool {
	for _, dir := range f.startDirs() {
		if filepath.VolumeName(dir) == volume {
			return true
		}
	}
	return false
}

// startDirs lists userDirs and then the BuildDir.
func (f *Finder) startDirs() []string {
	if built := f.options.BuildDir; filepath.IsAbs(built) && !isShare(built) {
		return append(f.userDirs(), built)
	}
	return f.userDirs()
}

// userDirs lists the search path and then the working directory.
func (f *Finder) userDirs() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(f.options.SearchPath) {
		dirs = append(dirs, f.absolute(dir))
	}
	return append(dirs, f.dir())
}

func (f *Finder) absolute(path string) string {
	return resolve(f.dir(), path)
}

// resolve returns where path leads from dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A memo keeps the outcome of a search for each key.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	results map[K]*result[V]
}

type result[V any] struct {
	once  sync.Once
	value V
	err   error
}

func (m *memo[K, V]) get(key K, find func() (V, error)) (V, error) {
	m.mutex.Lock()
	r := m.results[key]
	if r == nil {
		if m.results == nil {
			m.results = map[K]*result[V]{}
		}
		r = new(result[V])
		m.results[key] = r
	}
	m.mutex.Unlock()
	r.once.Do(func() { r.value, r.err = find() })
	return r.value, r.err
}
