package filestore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"example.com/hotpath/internal/data/store/snapshot"
)

// ErrBusy is the error for a store that has a writer already.
var ErrBusy = errors.New("another hotpath watch is writing to it; stop that one, or give another folder")

// A Writer adds to a store. It is safe for concurrent use.
type Writer struct {
	dir    string
	limits Limits
	owned  map[string]bool // the names of the files of limits.Services
	lock   *flock.Flock

	mutex      sync.Mutex
	partitions []sizedPartition // the oldest first
	serial     int              // the highest so far
	// files has those of the last partition, by service, while that takes snapshots. What
	// an earlier writer left is never added to, as it may end in half a record.
	files map[string]*openFile

	drained progress // only Drain uses it
}

type sizedPartition struct {
	partition
	size int64 // of the files that the limits apply to
}

type openFile struct {
	size int64
	dictionary
}

// Create opens the store in dir for writing, and makes it if there is none.
func Create(dir string, limits Limits) (_ *Writer, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	w := &Writer{dir: dir, limits: limits, lock: flock.New(filepath.Join(dir, lockName))}
	w.owned = map[string]bool{}
	for _, service := range limits.Services {
		w.owned[fileName(service)] = true
	}
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrBusy
	}
	if err := w.open(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Writer) open() error {
	if !Is(w.dir) {
		if err := writeManifest(w.dir); err != nil {
			return err
		}
	}
	if err := checkVersion(w.dir); err != nil {
		return err
	}
	partitions, err := listPartitions(w.dir)
	if err != nil {
		return err
	}
	for _, p := range partitions {
		paths, err := w.ownFiles(p)
		if err != nil {
			return err
		}
		sized := sizedPartition{partition: p}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				sized.size += info.Size()
			}
		}
		w.partitions, w.serial = append(w.partitions, sized), p.serial
	}
	return nil
}

// Close lets another writer in.
func (w *Writer) Close() error { return w.lock.Unlock() }

// Append returns nil once the record is on the disk.
func (w *Writer) Append(r *snapshot.Record) error {
	file, isNew, err := w.write(r)
	if err != nil {
		return err
	}
	// Outside the lock, so that a slow disk takes many records in one go.
	if isNew {
		syncFolder(filepath.Dir(file.Name()))
		syncFolder(w.dir)
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncFolder makes a new name last. Not every system can, and the data is safe from a crash of ours without it.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

func (w *Writer) write(r *snapshot.Record) (_ *os.File, isNew bool, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.choosePartition(r.Time); err != nil {
		return nil, false, err
	}
	state := w.files[r.Target.Service]
	if state == nil {
		state = new(openFile)
		w.files[r.Target.Service] = state
	}
	record := state.encode(r)
	w.expire(int64(len(record)))

	current := &w.partitions[len(w.partitions)-1]
	file, err := os.OpenFile(filepath.Join(w.dir, current.name(), fileName(r.Target.Service)),
		os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		state.dictionary = dictionary{}
		if errors.Is(err, os.ErrNotExist) { // someone has made room by hand
			w.files = nil
		}
		return nil, false, err
	}
	if info, err := file.Stat(); err == nil && info.Size() != state.size {
		w.files = nil
		return nil, false, errors.Join(fmt.Errorf("%s was changed by another program", file.Name()), file.Close())
	}
	if _, err := file.WriteAt(record, state.size); err != nil {
		state.dictionary = dictionary{}
		if file.Truncate(state.size) != nil {
			w.files = nil // half a record may only be the last
		}
		return nil, false, errors.Join(err, file.Close())
	}
	isNew = state.size == 0
	state.size += int64(len(record))
	current.size += int64(len(record))
	return file, isNew, nil
}

// choosePartition sees to it that the last partition takes a snapshot of that time.
func (w *Writer) choosePartition(at time.Time) error {
	if w.files != nil {
		current := w.partitions[len(w.partitions)-1]
		if current.overlaps(at, at.Add(1)) && !w.limits.fills(current.size) {
			return nil
		}
	}
	length := time.Hour
	if w.limits.Keep > 0 {
		length = min(length, max(time.Second, (w.limits.Keep/slack).Truncate(time.Second)))
	}
	start := at.Truncate(length)
	next := partition{w.serial + 1, start, start.Add(length)}
	w.files = nil
	if !Is(w.dir) {
		return errors.New("the store was removed; start hotpath watch again")
	}
	w.expire(0) // first, as a full disk may have no room for a folder
	if err := os.Mkdir(filepath.Join(w.dir, next.name()), 0o777); err != nil {
		return err
	}
	w.partitions, w.serial, w.files = append(w.partitions, sizedPartition{partition: next}), next.serial, map[string]*openFile{}
	return nil
}
