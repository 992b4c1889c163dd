package filestore

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Limits say how much a store keeps. Zero is no limit.
type Limits struct {
	// Services are those that the limits count and delete; nil is all.
	Services []string
	Keep     time.Duration
	MaxSize  int64
	// PartitionSize is the size at which a new partition begins; by default, a part of MaxSize.
	PartitionSize int64
	// Deleted must be set if Keep or MaxSize is. It may not call the writer.
	Deleted func(Deletion)
}

// A Deletion is the snapshots of one partition that a limit has deleted, or has failed to.
type Deletion struct {
	Bytes   int64
	Before  time.Time
	ForSize bool // they were not too old
	Err     error
}

// slack is into how many partitions a limit is divided, at least. They go whole, so this is how closely it is kept.
const slack = 8

func (l Limits) fills(size int64) bool {
	full := cmp.Or(l.PartitionSize, l.MaxSize/slack)
	return full > 0 && size >= full
}

// ownFiles returns the paths of the files that the limits apply to.
func (w *Writer) ownFiles(p partition) ([]string, error) {
	paths, err := p.files(w.dir)
	return slices.DeleteFunc(paths, func(path string) bool { return w.limits.Services != nil && !w.owned[filepath.Base(path)] }), err
}

// expire empties the partitions that are too old, and the oldest of those that leave no room for more bytes.
func (w *Writer) expire(more int64) {
	size, now := w.size()+more, time.Now()
	w.partitions = slices.DeleteFunc(w.partitions, func(p sizedPartition) bool {
		isOld := w.limits.Keep > 0 && now.Sub(p.end) > w.limits.Keep
		isExcess := w.limits.MaxSize > 0 && size > w.limits.MaxSize
		isCurrent := w.files != nil && p.serial == w.serial
		isDue := isOld || isExcess
		if !isDue || isCurrent {
			return false
		}
		// Windows cannot remove a file while it is being read; the next snapshot tries again.
		err := w.empty(p.partition)
		if p.size > 0 {
			w.limits.Deleted(Deletion{p.size, p.end, !isOld, err})
		}
		size -= p.size // even after an error, or newer snapshots would go in its place
		return err == nil
	})
}

func (w *Writer) empty(p partition) error {
	paths, err := w.ownFiles(p)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Join(w.dir, p.name())) // it stays if it has other files
	return nil
}

// Size returns the bytes of the snapshots that the limits apply to.
func (w *Writer) Size() int64 {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.size()
}

func (w *Writer) size() (size int64) {
	for _, p := range w.partitions {
		size += p.size
	}
	return size
}
