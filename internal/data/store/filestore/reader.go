package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

// A Reader is a snapshot.Source. It is safe for concurrent use.
type Reader struct {
	dir string

	mutex  sync.Mutex
	damage map[string]damage // by path
}

// A damage is where a file stops making sense. Later records build on the lost one, and so are lost too.
type damage struct{ offset, size int64 }

// Open opens the store in dir for reading.
func Open(dir string) (*Reader, error) {
	if err := checkVersion(dir); err != nil {
		return nil, err
	}
	return &Reader{dir: dir}, nil
}

// Stretches implements snapshot.Source.
func (r *Reader) Stretches(ctx context.Context, f snapshot.Filter, kind snapshot.Kind) (stretches []snapshot.Stretch, err error) {
	places := map[uint64]int{}
	err = r.scan(ctx, f, func(_ *scanner, s *snapshot.Summary) error {
		if s.Parts[kind].Taken && f.Matches(s) {
			if _, known := places[s.Stretch]; !known {
				places[s.Stretch], stretches = len(stretches), append(stretches, snapshot.Stretch{})
			}
			stretches[places[s.Stretch]].Add(s, kind)
		}
		return nil
	})
	return stretches, err
}

// Sum implements snapshot.Source.
func (r *Reader) Sum(ctx context.Context, f snapshot.Filter, weights map[uint64]snapshot.Weight, totals *snapshot.Totals) (count int, err error) {
	err = r.scan(ctx, f, func(file *scanner, s *snapshot.Summary) error {
		if err := file.body(); err != nil { // chosen or not, it may bring stacks for later ones
			return err
		}
		weight, isWanted := weights[s.Stretch]
		if !isWanted || s.Time.After(weight.Last) || !s.Parts[totals.Kind].Taken || !f.Matches(s) {
			return nil
		}
		window := s.Parts[totals.Kind].Window
		counts := weight.Counts(s.Time, window)
		if !counts {
			totals.Repeated += window
		}
		err := file.addTo(totals, weight.PerNanos*float64(s.Span), counts)
		if err == nil {
			count++
		}
		return err
	})
	return count, err
}

// Cells implements snapshot.Source.
func (r *Reader) Cells(ctx context.Context, f snapshot.Filter, step time.Duration) (cells []snapshot.Cell, err error) {
	places := map[[2]uint64]int{}
	err = r.scan(ctx, f, func(_ *scanner, s *snapshot.Summary) error {
		if f.Matches(s) {
			cell := snapshot.Cell{Target: s.Target.ID(), Step: s.Time.UnixNano() / int64(step)}
			key := [2]uint64{cell.Target, uint64(cell.Step)}
			if _, known := places[key]; !known {
				places[key], cells = len(cells), append(cells, cell)
			}
			cells[places[key]].Add(s)
		}
		return nil
	})
	return cells, err
}

// Warnings implements snapshot.Source.
func (r *Reader) Warnings() (warnings []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, path := range slices.Sorted(maps.Keys(r.damage)) {
		d := r.damage[path]
		warnings = append(warnings, fmt.Sprintf(
			"%s is damaged at byte %d of %d, and the snapshots from there on are left out",
			filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)), d.offset, d.size))
	}
	return warnings
}

// scan visits the records of the files that may hold chosen snapshots.
func (r *Reader) scan(ctx context.Context, f snapshot.Filter, visit func(*scanner, *snapshot.Summary) error) error {
	partitions, err := listPartitions(r.dir)
	if err != nil {
		return err
	}
	s := new(scanner)
	for _, p := range partitions {
		if !p.overlaps(f.From, f.To) {
			continue
		}
		paths := []string{filepath.Join(r.dir, p.name(), fileName(f.Service))}
		if f.Service == "" {
			if paths, err = p.files(r.dir); err != nil {
				return err
			}
		}
		for _, path := range paths {
			if err := r.scanFile(ctx, s, path, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) scanFile(ctx context.Context, s *scanner, path string, visit func(*scanner, *snapshot.Summary) error) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // it has expired, or the service was not watched then
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	s.file, s.size, s.end = file, info.Size(), 0
	s.forget()
	r.mutex.Lock()
	if d, known := r.damage[path]; known { // all passes must see the same snapshots
		s.size = d.offset
	}
	r.mutex.Unlock()

	err = s.each(func(summary *snapshot.Summary) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(s, summary)
	})
	if !errors.Is(err, errDamaged) {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.damage == nil {
		r.damage = map[string]damage{}
	}
	r.damage[path] = damage{s.offset, info.Size()}
	return nil
}
