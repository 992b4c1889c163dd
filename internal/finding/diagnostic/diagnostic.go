// Package diagnostic prints findings for other programs: editors, code scanning and GitHub Actions.
package diagnostic

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/sys/term"
)

// A Diagnostic is something to say of a place in the source.
type Diagnostic struct {
	ID                    string // survives edits elsewhere
	File                  string // from the working folder, or absolute; "" if it has no place
	Line, Column, EndLine int    // from 1, or 0 if not known; the column counts bytes
	Level                 Level
	Message               string
	Share                 float64 // of the resource of which it takes most
	Fix                   *Fix

	Rule        string
	About, Help string // the rule in a line, and at length
}

// A Level is how much a diagnostic matters, in SARIF's words.
type Level string

// The levels.
const (
	Note    Level = "note"
	Warning Level = "warning"
	Error   Level = "error"
)

// A Fix is a rewrite, as the files before and after it. Before lacks those that it adds.
type Fix struct {
	Summary       string
	Before, After map[string][]byte
}

// Of returns a finding as a diagnostic. One that takes little of anything is only a note.
func Of(f finding.Finding) Diagnostic {
	const notable = 0.05
	d := Diagnostic{ID: f.ID, File: f.File, Line: f.Line, Column: f.Column, EndLine: f.EndLine, Level: Note}
	d.Rule, d.About = f.Label(), "a costly line; the cause is "+f.Cause.String()
	d.Message = finding.Sentences(f.Reason, f.Advice)
	if len(f.Costs) > 0 {
		d.Message = strings.Join(f.Costs, ", ") + ". " + d.Message
	}
	for r := range finding.ResourceCount {
		d.Share = max(d.Share, *f.Share.Of(r))
	}
	if d.Share >= notable {
		d.Level = Warning
	}
	return d
}

// WriteLines prints "file:line:column: message", as compilers do.
func WriteLines(w io.Writer, list []Diagnostic) error {
	out := bufio.NewWriter(w)
	for _, d := range list {
		place := "hotpath"
		if d.File != "" {
			place = fmt.Sprintf("%s:%d:%d", d.File, max(d.Line, 1), max(d.Column, 1))
		}
		message := strings.Join(strings.Fields(d.Message), " ")
		fmt.Fprintln(out, term.Escape(fmt.Sprintf("%s: %s (%s)", place, message, d.Rule)))
	}
	return out.Flush()
}

// WriteGitHub prints the workflow commands with which GitHub Actions annotates a pull request.
func WriteGitHub(w io.Writer, list []Diagnostic) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	separators := strings.NewReplacer(":", "%3A", ",", "%2C").Replace
	property := func(text string) string { return separators(data(term.Escape(text))) }
	out, root := bufio.NewWriter(w), checkoutRoot()
	for _, d := range list {
		fmt.Fprintf(out, "::%s ", strings.Replace(string(d.Level), string(Note), "notice", 1))
		if path, isBelow := fromRoot(root, d.File); isBelow {
			line := max(d.Line, 1)
			fmt.Fprintf(out, "file=%s,line=%d,endLine=%d,", property(path), line, max(d.EndLine, line))
			if d.EndLine <= line { // it takes a column only for a single line
				fmt.Fprintf(out, "col=%d,", max(d.Column, 1))
			}
		} else if d.File != "" {
			d.Message = fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message)
		}
		fmt.Fprintf(out, "title=%s::%s\n", property("hotpath "+d.Rule), data(term.EscapeLines(d.Message)))
	}
	return out.Flush()
}

// checkoutRoot returns the folder from which a code host names files: the
// root of the checkout, or else the working folder.
func checkoutRoot() string {
	here := resolve(".")
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return here
}

// fromRoot returns a file's path from root if it lies below that, and else its absolute path.
func fromRoot(root, file string) (path string, isBelow bool) {
	path = filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file))
	if relative, err := filepath.Rel(root, path); err == nil && file != "" && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative), true
	}
	return filepath.ToSlash(path), false
}

func resolve(dir string) string {
	absolute, _ := filepath.Abs(dir)
	resolved, _ := filepath.EvalSymlinks(absolute) // a profile may name a folder of another machine
	return cmp.Or(resolved, absolute)
}
