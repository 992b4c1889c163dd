// Package target tells what the user named, and opens it. Profiles, recordings and
// stores are read; packages, programs and services are measured first.
package target

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/remote"
)

// A Target is what the user named, with the options for reading or measuring it.
type Target struct {
	Names  []string
	IsData bool // never measure, whatever the names look like
	input.Options
	Type   recording.Type // the profile to take from a recording or a store
	Filter store.Filter   // the snapshots to take from a store

	// For reading profiles, as in pprof.
	Base        []string // are subtracted
	MarkBase    bool     // keep the samples of the base apart, so that percentages are of its total
	Normalize   bool     // scale the profiles to the base first
	SampleIndex string   // what will be compared
	Binaries    symbol.Search
	Symbolize   symbol.Mode
	Comment     string
	AllFrames   bool // ignore the profile's own list of frames to drop

	// For measuring.
	Bench          capture.BenchOptions
	BuildFlags     []string
	Main           bool      // run the program, even if its package has benchmarks
	Args           []string  // the program's
	Stdout, Stderr io.Writer // the program's
	PID            int       // the service's; without Names, a process to sample
	NoGC           bool      // never force a collection in the service

	// AddBenchmarks, if it is not nil, makes some for packages that have none.
	AddBenchmarks func([]gotool.Package) (gotool.Edits, error)
}

// A Kind is what a name stands for. Of several names, the greatest kind decides how all are opened.
type Kind int

// The kinds from Profile on are data that exists.
const (
	Package Kind = iota // with benchmarks, or a program
	Service
	ServiceOrProfile // a URL of which only the answer tells
	Profile          // a file, standard input or a URL
	Recording
	Store
)

// KindOf contacts no server. A file that is missing goes by its extension, so that a slip gets the right error.
func KindOf(name string) Kind {
	if store.Is(name) {
		return Store
	}
	if info, err := os.Stat(name); err == nil {
		switch {
		case recording.Is(name) && !hasGoFiles(name): // a package may have a file of the manifest's name
			return Recording
		case info.IsDir(), filepath.Ext(name) == ".go":
			return Package
		}
		return Profile
	}
	if u, err := remote.ParseURL(name); err == nil {
		switch folder, last := path.Split(u.Path); {
		case path.Base(folder) == "pprof" && last != "", isNamedLikeProfile(last):
			return Profile
		case last == "", last == "pprof":
			return Service
		}
		return ServiceOrProfile
	}
	if name == "-" || isNamedLikeProfile(name) {
		return Profile
	}
	return Package
}

func isNamedLikeProfile(name string) bool {
	return slices.Contains([]string{".gz", ".pb", ".pgo", ".prof", ".pprof", ".profile", ".out", ".txt", ".folded"},
		filepath.Ext(name))
}

func hasGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".go" })
}

// Kind returns the greatest kind among the names.
func (t Target) Kind() (kind Kind) {
	for _, name := range t.Names {
		kind = max(kind, KindOf(name))
	}
	if t.IsData || len(t.Names) > 1 && kind != Package { // a service is measured only by itself
		return max(kind, Profile)
	}
	return kind
}

// Latest returns the names that stand for the latest recording of any command.
func Latest() ([]string, error) {
	dir, err := recording.Latest()
	if err == nil && !recording.Is(dir) {
		err = errors.New("nothing has been recorded yet")
	}
	if err != nil {
		return nil, fmt.Errorf(`%w; give a profile, or run "hotpath explain PACKAGE" first`, err)
	}
	return []string{dir}, nil
}

// SetProfiles takes "[BINARY] SOURCE...".
func (t *Target) SetProfiles(args []string) {
	t.Names, t.Binaries.Path = args, os.Getenv("PPROF_BINARY_PATH")
	if len(args) > 1 && symbol.IsBinary(args[0]) {
		t.Binaries.Binary, t.Names = args[0], args[1:]
	}
}

// HasTypes reports whether there is a recording or a store for Type to choose from.
func (t Target) HasTypes() bool {
	return slices.ContainsFunc(slices.Concat(t.Names, t.Base), func(name string) bool {
		return recording.Is(name) || store.Is(name)
	})
}

// CheckFilter refuses a filter that would silently do nothing.
func CheckFilter(f store.Filter, sources []string) error {
	isSet := f.Service != "" || len(f.Labels) > 0 || !f.From.IsZero() || !f.To.IsZero()
	switch {
	case isSet && !slices.ContainsFunc(sources, store.Is):
		return errors.New("-service, -label, -from and -to choose from a store, and no source is one; give the -store of hotpath watch")
	case !f.To.IsZero() && !f.From.Before(f.To):
		return errors.New("-from must be before -to")
	}
	return nil
}
