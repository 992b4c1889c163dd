package target

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/compare"
)

// Saved is what some files and recordings have to compare: all benchmark results, or all loads.
type Saved struct {
	Results []*compare.Results
	Loads   []compare.Load
}

// ReadSaved reads each of the names.
func ReadSaved(stdin io.Reader, names []string) (*Saved, error) {
	if i := slices.Index(names, "-"); i >= 0 && slices.Contains(names[i+1:], "-") {
		return nil, errors.New("only one of the files can be standard input; save the others")
	}
	s := new(Saved)
	for _, name := range names {
		if err := s.add(stdin, name); err != nil {
			return nil, err
		} else if len(s.Results) > 0 && len(s.Loads) > 0 {
			return nil, fmt.Errorf("%s is of hotpath load, and the other of benchmarks; give two of a kind",
				s.Loads[0].Name)
		}
	}
	return s, nil
}

func (s *Saved) add(stdin io.Reader, name string) error {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		read := func(file io.Reader) (*compare.Results, error) { return compare.Read(file, name) }
		results, err := input.Parse(stdin, name, read)
		s.Results = append(s.Results, results)
		return err
	}
	recorded, err := recording.Open(name)
	switch {
	case err != nil:
		return err
	case recorded.Load != nil:
		s.Loads = append(s.Loads, compare.Load{Name: name, Load: recorded.Load})
		return nil
	case len(recorded.BenchText) == 0:
		return fmt.Errorf("the recording %s has no benchmark results and no latencies; "+
			"hotpath load -o keeps those, and hotpath pprof -diff_base compares profiles", name)
	}
	results, err := compare.Read(bytes.NewReader(recorded.BenchText), name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	s.Results = append(s.Results, results)
	return nil
}
