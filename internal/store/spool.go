package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/hotpath/internal/filestore"
	"example.com/hotpath/internal/recording"
	"example.com/hotpath/internal/snapshot"
)

// A spool is where records wait for one database. It is a folder store, and so is
// bounded, survives a crash, and can be read while the database cannot.
//
// Several watchers on one machine each take the first numbered folder that is free.
type spool struct {
	dir         string
	own         *filestore.Writer
	adopted     []*filestore.Writer // left by watchers that are gone
	isTemporary bool
	warn        func(string)
}

func openSpool(database string, o WriteOptions) (*spool, error) {
	if o.Spool != "" {
		return openSpoolIn(o.Spool, database, o)
	}
	if cache, err := recording.CacheDir(); err == nil {
		if s, err := openSpoolIn(filepath.Join(cache, "spool"), database, o); err == nil {
			return s, nil
		}
	}
	// Without a home, as in many containers.
	parent, err := os.MkdirTemp("", "hotpath-spool-")
	if err != nil {
		return nil, fmt.Errorf("there is no place for snapshots to wait while ClickHouse is down: %w; give a folder with -spool", err)
	}
	s, err := openSpoolIn(parent, database, o)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(parent))
	}
	s.isTemporary = true
	return s, nil
}

func openSpoolIn(parent, database string, o WriteOptions) (*spool, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, fmt.Errorf("-spool: %w", err)
	}
	s, hash := &spool{warn: o.Warn}, sha256.Sum256([]byte(database))
	limits := filestore.Limits{Keep: o.Keep, MaxSize: o.MaxSize, Overflowed: sync.OnceFunc(func() {
		o.Warn("the spool is full, so its oldest snapshots are lost; -max-size sets its size")
	})}
	for number := 1; ; number++ {
		dir := filepath.Join(parent, fmt.Sprintf("%x-%d", hash[:8], number))
		if s.own != nil && !filestore.Is(dir) {
			return s, nil
		}
		switch w, err := filestore.Create(dir, limits); {
		case errors.Is(err, filestore.ErrBusy):
		case err != nil:
			return nil, errors.Join(fmt.Errorf("the spool %s: %w", dir, err), s.close())
		case s.own == nil:
			s.own, s.dir = w, dir
		case w.IsEmpty():
			w.Close()
		default:
			s.adopted = append(s.adopted, w)
		}
	}
}

func (s *spool) isEmpty() bool { return s.own.IsEmpty() && len(s.adopted) == 0 }

func (s *spool) drain(ctx context.Context, send func([]*snapshot.Record) error) error {
	for _, w := range append(slices.Clone(s.adopted), s.own) {
		warnings, err := w.Drain(ctx, send)
		for _, warning := range warnings {
			s.warn("in the spool, " + warning)
		}
		if err != nil {
			return err
		}
		if w != s.own {
			w.Close()
			s.adopted = s.adopted[1:]
		}
	}
	return nil
}

func (s *spool) close() (err error) {
	for _, w := range s.adopted {
		err = errors.Join(err, w.Close())
	}
	if s.own == nil {
		return err
	}
	if err = errors.Join(err, s.own.Close()); s.isTemporary && s.own.IsEmpty() {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(s.dir)))
	}
	return err
}
