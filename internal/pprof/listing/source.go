package listing

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A SourceListing is the source of some functions with the cost of each line.
type SourceListing struct {
	View     *query.View
	Routines []*Routine // by name and file
	Warnings []string
}

// Source lists the functions of v whose names match re. The finder should have
// the source and trim paths of v's options.
func Source(v *query.View, re *regexp.Regexp, finder *srcfile.Finder) (*SourceListing, error) {
	matches := func(id profile.FunctionID) bool { return re.MatchString(v.Functions[id].Name) }
	_, routines := findRoutines(v, matches, re.MatchString(""))
	if len(routines) == 0 {
		return nil, noMatch(re)
	}
	l := &SourceListing{View: v}
	files := newReader(finder)
	for i, r := range routines {
		if r.File != "" {
			r.readLines(files)
		} else if i+1 < len(routines) && routines[i+1].Name == r.Name {
			continue // other samples of the function do name a file
		}
		l.Routines = append(l.Routines, r)
	}
	l.Warnings = files.warnings
	if v.Options.Mean {
		l.Warnings = slices.Insert(l.Warnings, 0,
			"with -mean, list shows sums as pprof does, and only its total is a mean; weblist shows means")
	}
	return l, nil
}

func noMatch(re *regexp.Regexp) error {
	return fmt.Errorf("no matches found for regexp: %s", re)
}

func (r *Routine) readLines(files *reader) {
	first, last := r.window()
	if first > last {
		return
	}
	file, err := files.open(r)
	if err != nil {
		r.Err = err
		return
	}
	costs := r.lineCosts()
	last = min(last, len(file.Lines))
	r.Lines = make([]Line, 0, max(last-first+1, 0))
	for number := first; number <= last; number++ {
		r.Lines = append(r.Lines, Line{number, file.Lines[number-1], costs[number]})
	}
}

// Write prints the listing as pprof's -list does.
func (l *SourceListing) Write(w io.Writer) error {
	v, out := l.View, bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(out, "Total: %s\n", v.Format(v.Total))
	for _, r := range l.Routines {
		if r.File == "" {
			fmt.Fprintf(out, "No source information for %s\n", r.Name)
			continue
		}
		writeHeading(out, v, r.Name+" in "+r.File, r.Flat.Sum, r.Cum.Sum)
		if r.Err != nil {
			fmt.Fprintf(out, " Error: %v\n", r.Err)
		}
		for _, line := range r.Lines {
			fmt.Fprintf(out, "%10s %10s %6d:%s\n", orDot(v, line.Flat.Sum), orDot(v, line.Cum.Sum), line.Number, line.Text)
		}
	}
	return out.Flush()
}
