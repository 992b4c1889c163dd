package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/filestore"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/unit"
)

// A spool is where records wait for one database. It is a folder store, and so survives a crash,
// and can be read while the database cannot. Nothing leaves it but for the database: when it
// is full, it takes no more.
//
// Several watchers on one machine each take the first numbered folder that is free.
type spool struct {
	dir         string
	own         *filestore.Writer
	adopted     []*filestore.Writer // left by watchers that are gone
	isTemporary bool
	capacity    int64
	notices     *notices
}

// usualCapacity keeps a long outage from filling a disk that the user has not chosen.
const usualCapacity = 2 << 30

func openSpool(ctx context.Context, database string, o WriteOptions, notices *notices) (*spool, error) {
	if o.Spool != "" {
		return openSpoolIn(o.Spool, database, o, notices)
	}
	if cache, err := recording.CacheDir(); err == nil {
		if s, err := openSpoolIn(filepath.Join(cache, "spool"), database, o, notices); err == nil {
			return s, nil
		}
	}
	// Without a home, as in many containers.
	parent, err := os.MkdirTemp("", "hotpath-spool-")
	if err != nil {
		return nil, fmt.Errorf("there is no place for snapshots to wait while ClickHouse is down: %w; give a folder with -spool", err)
	}
	proc.RemoveAtEndUnless(ctx, parent, "*/"+filestore.SnapshotFiles)
	s, err := openSpoolIn(parent, database, o, notices)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(parent))
	}
	s.isTemporary = true
	return s, nil
}

func openSpoolIn(parent, database string, o WriteOptions, notices *notices) (*spool, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, fmt.Errorf("-spool: %w", err)
	}
	s, hash := &spool{capacity: cmp.Or(o.MaxSize, usualCapacity), notices: notices}, sha256.Sum256([]byte(database))
	limits := filestore.Limits{PartitionSize: s.capacity / 8} // room comes free a partition at a time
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

func (s *spool) add(r *snapshot.Record) error {
	if s.own.Size() >= s.capacity {
		return fmt.Errorf("%s is full, at %s; -max-size sets its size", s.dir, unit.Size(float64(s.capacity)))
	}
	return s.own.Append(r)
}

// drain offers each record once. Those that send leaves go to the back, so that they hold up no others.
func (s *spool) drain(ctx context.Context, send func([]*snapshot.Record) (left []*snapshot.Record, err error)) error {
	offer := func(records []*snapshot.Record) error {
		left, err := send(records)
		for i := 0; err == nil && i < len(left); i++ {
			err = s.own.Append(left[i])
		}
		return err
	}
	for _, w := range append([]*filestore.Writer{s.own}, s.adopted...) {
		warnings, err := w.Drain(ctx, offer)
		for _, warning := range warnings {
			s.notices.add("store-damaged", warning, "in the spool, %s", warning)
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
	err = errors.Join(err, s.own.Close())
	if s.isTemporary && s.own.IsEmpty() {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(s.dir)))
	}
	return err
}
