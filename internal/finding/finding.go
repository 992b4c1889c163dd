// Package finding is the vocabulary of every job that points at code: a place, what it costs of each
// resource, the reason and the advice, and how those are printed. It measures nothing.
package finding

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A Finding is some costly lines that have one reason, and the statement to change.
type Finding struct {
	File     string `json:"file"` // relative to the working folder if it lies below it
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
	Function string `json:"function"`
	Cause    Cause  `json:"cause"`
	Rule     string `json:"rule"`
	Share    Share  `json:"share"`
	// EstimatedCPU is the part of Share.CPU that is background collection, which
	// has no stack and is shared out by bytes allocated.
	EstimatedCPU float64 `json:"estimated_cpu"`
	Why          string  `json:"why"`
	Advice       string  `json:"advice"`

	Lines      []Line   `json:"lines,omitempty"` // where the cost shows
	Path       []Caller `json:"path,omitempty"`  // the nearest first
	PerOp      *PerOp   `json:"per_op,omitempty"`
	MaxSpeedup float64  `json:"max_speedup,omitempty"` // if it cost nothing
	Goroutines int      `json:"goroutines,omitempty"`
	LiveBytes  int64    `json:"live_bytes,omitempty"` // what its lines allocated and is still in use
	Holders    []Holder `json:"holders,omitempty"`    // of that memory

	ID      string `json:"id"`      // survives edits elsewhere
	Column  int    `json:"column"`  // in bytes from 1, where the line's code starts
	Fixable bool   `json:"fixable"` // hotpath fix has a rewrite that fits this code

	Reason, Evidence string `json:"-"` // the two halves of Why
	// Costs is what it costs, in words. The one that it ranks by is first.
	Costs []string `json:"-"`
	// Marked are lines that may be the cause, and have few samples.
	Marked []int `json:"-"`
	// IsOfFunction says that it adds up all of a function's lines with its cause. The costliest
	// is the one to point at, and may be another in the next run.
	IsOfFunction bool `json:"-"`
	// Source is the file to quote, or nil if that was not found or no longer fits.
	Source *srcfile.File `json:"-"`
}

// A Holder keeps alive what a finding allocates.
type Holder struct {
	Path   string `json:"path"`
	File   string `json:"file"` // where the path begins
	Line   int    `json:"line"`
	Stored string `json:"stored,omitempty"` // the first line that stores into it, as FILE:LINE
	Bytes  int64  `json:"bytes,omitempty"`
	// IsCandidate says that it is from the source alone, and was not measured.
	IsCandidate bool `json:"candidate"`
}

// A Line is one of the lines that a finding adds up.
type Line struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Share Share  `json:"share"`
}

// A Caller is a line that leads to a finding.
type Caller struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// A PerOp is what a finding allocates in one operation of a benchmark.
type PerOp struct {
	Benchmark string  `json:"benchmark"`
	Allocs    float64 `json:"allocs"`
	Bytes     float64 `json:"bytes"`
}

// SetWhy gives a finding its reason, and the sentences that bear that out. They end with its Path.
func (f *Finding) SetWhy(reason string, evidence ...string) {
	f.Reason, f.Evidence = reason, Sentences(append(evidence, pathSentence(f))...)
	f.Why = Sentences(f.Reason, f.Evidence)
}

func pathSentence(f *Finding) string {
	var names []string
	for _, c := range f.Path {
		if len(names) > 0 {
			_, name := funcname.Split(funcname.Short(c.Function))
			names = append(names, name)
		} else if c.Function != f.Function {
			names = append(names, c.String())
		}
	}
	if names == nil {
		return ""
	}
	return "Called mostly from " + strings.Join(names, " ← ") + "."
}

// Sentences joins those that are not empty.
func Sentences(list ...string) string {
	return strings.Join(slices.DeleteFunc(list, func(s string) bool { return s == "" }), " ")
}

// String names the line for a sentence.
func (c Caller) String() string {
	if c.Line == 0 {
		return funcname.Short(c.Function)
	}
	return fmt.Sprintf("%s (%s:%d)", funcname.Short(c.Function), path.Base(c.File), c.Line)
}

// Covers reports whether a line is one of the statement's.
func (f Finding) Covers(file string, line int) bool {
	return file == f.File && f.Line <= line && line <= f.EndLine
}

// Label returns the rule of a finding, or else its cause.
func (f Finding) Label() string { return cmp.Or(f.Rule, f.Cause.String()) }

// DisplayPath makes a path relative to the working folder if it lies below it.
func DisplayPath(path string) string {
	dir, err := os.Getwd()
	if err != nil || !filepath.IsAbs(path) {
		return path
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, base := range []string{dir, resolved} {
		if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return path
}
