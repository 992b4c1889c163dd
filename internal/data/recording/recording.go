// Package recording keeps everything that was measured of one target, as a
// folder of standard files. docs/record.md describes the format.
package recording

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
)

// A Type is a kind of profile.
type Type string

// The profiles that a recording may hold.
const (
	CPU       Type = "cpu"
	Heap      Type = "heap"
	Block     Type = "block"
	Mutex     Type = "mutex"
	Goroutine Type = "goroutine"
)

// Types lists every Type.
func Types() []Type { return []Type{CPU, Heap, Block, Mutex, Goroutine} }

// ParseType returns the Type of that name.
func ParseType(name string) (Type, error) {
	if !slices.Contains(Types(), Type(name)) {
		return "", errors.New("it must be cpu, heap, block, mutex or goroutine")
	}
	return Type(name), nil
}

// File returns the name of the profile's file in a recording.
func (t Type) File() string { return string(t) + ".pb.gz" }

// A Kind is what was measured.
type Kind string

// The kinds of target.
const (
	Benchmarks Kind = "benchmarks"
	Program    Kind = "program"
	Service    Kind = "service"
)

// A Recording is the profiles of a target, and what it takes to read them later.
// One that was just captured has temporary files, so Close it.
type Recording struct {
	Kind      Kind      `json:"kind"`
	Command   []string  `json:"command"` // or the service's URL, with no secret in it
	Time      time.Time `json:"time,omitzero"`
	GoVersion string    `json:"go_version,omitempty"`
	Commit    string    `json:"commit,omitempty"`
	Modified  bool      `json:"modified,omitempty"` // the checkout differed from Commit

	ExitStatus int         `json:"exit_status,omitempty"` // of a Program
	Packages   []Package   `json:"packages,omitempty"`    // those that were asked for
	Workspace  []Package   `json:"workspace,omitempty"`   // the root of each module of their go.work
	Benchmarks []Benchmark `json:"benchmarks,omitempty"`
	// Requests says how many each profile covers, if hotpath sent them.
	Requests map[Type]float64 `json:"requests,omitempty"`
	Load     *Load            `json:"load,omitempty"` // what those requests met
	// Memory says where that of a Service was, at the end.
	Memory *memory.Breakdown `json:"memory,omitempty"`
	// HeapGoal is the size of its heap at which the next collection was due, if that is known.
	HeapGoal int64 `json:"heap_goal,omitempty"`
	// Averaged says that Memory and the gauges are means over a range of a store.
	Averaged bool `json:"-"`
	// Sources has the checksum of each source file, by its name in the profiles.
	Sources  map[string]string `json:"sources,omitempty"`
	Warnings notice.Warnings   `json:"warnings,omitempty"` // found while capturing

	Profiles  map[Type]*profile.Profile `json:"-"`
	BenchText []byte                    `json:"-"` // in Go's benchmark format
	Trace     string                    `json:"-"` // the path of an execution trace, if there is one
	Binaries  []string                  `json:"-"` // paths; each has a base name of its own
	Archive   *srcfile.Archive          `json:"-"` // the user's source as it was, or nil

	scratch string
}

// A Package is a package that was measured. Its folders are as they were then.
type Package struct {
	ImportPath string `json:"import_path"`
	Dir        string `json:"dir"`
	// The module is given only if all of it counts as the user's own code.
	Module    string `json:"module,omitempty"`
	ModuleDir string `json:"module_dir,omitempty"`
}

// Warn adds a warning.
func (r *Recording) Warn(code, format string, args ...any) {
	r.Warnings.Add(code, format, args...)
}

// Scratch returns the absolute path of a temporary folder that lasts until Close.
func (r *Recording) Scratch() (string, error) {
	if r.scratch != "" {
		return r.scratch, nil
	}
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		r.scratch, err = os.MkdirTemp(parent, "hotpath-")
	}
	return r.scratch, err
}

// SetTrace copies an execution trace to a temporary file, and makes that the Trace.
func (r *Recording) SetTrace(trace io.Reader) error {
	scratch, err := r.Scratch()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(scratch, "trace-")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, trace)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	r.Trace = file.Name()
	return nil
}

// Close removes the recording's temporary files. Its profiles stay valid.
func (r *Recording) Close() {
	os.RemoveAll(r.scratch)
	r.scratch = ""
}
