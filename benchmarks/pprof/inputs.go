package main

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A lab is a folder with the programs to compare, and their inputs. All heavy
// work is left to other processes: on Linux, a child inherits our peak memory.
type lab struct {
	dir                        string
	hotpath, pprof, genprofile string
}

func newLab(dir string) (*lab, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &lab{dir: dir, hotpath: filepath.Join(dir, "hotpath.exe"), genprofile: filepath.Join(dir, "genprofile.exe")}
	if _, err := output("go", "build", "-o", l.hotpath, "example.com/hotpath"); err != nil {
		return nil, err
	}
	if _, err := output("go", "build", "-o", l.genprofile, "example.com/hotpath/benchmarks/genprofile"); err != nil {
		return nil, err
	}
	// The binary itself, so that the go command's own time is not counted against it.
	l.pprof, err = output("go", "tool", "-n", "pprof")
	return l, err
}

func output(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// files returns a function that makes whichever of some files are missing.
func (l *lab) files(names []string, create func(i int, path string) error) func() ([]string, error) {
	return func() (paths []string, err error) {
		for i, name := range names {
			path := filepath.Join(l.dir, name+".pb.gz")
			if _, err := os.Stat(path); err != nil {
				if err := create(i, path); err != nil {
					return nil, err
				}
			}
			paths = append(paths, path)
		}
		return paths, nil
	}
}

// generated gives the profiles of count runs of one invented program.
func (l *lab) generated(name string, count int, size string) func() ([]string, error) {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(name, i)
	}
	return l.files(names, func(i int, path string) error {
		_, err := output(l.genprofile, size, fmt.Sprint("-run=", i), "-o", path)
		return err
	})
}

// compilerHeaps gives every allocation of Go's compiler as it builds each package.
func (l *lab) compilerHeaps(packages ...string) func() ([]string, error) {
	names := make([]string, len(packages))
	for i, pkg := range packages {
		names[i] = "heap-" + strings.ReplaceAll(pkg, "/", "-")
	}
	return l.files(names, func(i int, path string) error {
		// A new flag keeps go from using its cache. Given a file and not a folder, the compiler would write text.
		fresh := filepath.Join(l.dir, rand.Text()) + string(filepath.Separator)
		if err := os.Mkdir(fresh, 0o777); err != nil {
			return err
		}
		if _, err := output("go", "build", fmt.Sprintf("-gcflags=%s='-memprofile=%s' -memprofilerate=1", packages[i], fresh), packages[i]); err != nil {
			return err
		}
		return os.Rename(fresh+url.PathEscape(packages[i])+".memprof", path)
	})
}

// day gives a store with a day of snapshots, and then the files of one type that went into it.
func (l *lab) day(name string, stacks func() ([]string, error), profileType string) func() ([]string, error) {
	return func() ([]string, error) {
		dir := filepath.Join(l.dir, "day-"+name)
		if _, err := os.Stat(dir); err != nil {
			cpu, err := stacks()
			if err != nil {
				return nil, err
			}
			heap := filepath.Join(l.dir, "day-heap.pb.gz")
			if _, err := output(l.genprofile, "-kind=heap", "-samples=500", "-o", heap); err != nil {
				return nil, err
			}
			if _, err := output("go", "run", "example.com/hotpath/benchmarks/genday", "-cpu", cpu[0], "-heap", heap, "-o", dir); err != nil {
				return nil, err
			}
		}
		files, err := filepath.Glob(filepath.Join(dir, profileType, "*"))
		return append([]string{filepath.Join(dir, "store")}, files...), err
	}
}

func (l *lab) compilerCPU() ([]string, error) {
	goroot, err := output("go", "env", "GOROOT")
	return []string{filepath.Join(goroot, "src", "cmd", "compile", "default.pgo")}, err
}
