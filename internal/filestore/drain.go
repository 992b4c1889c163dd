package filestore

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/snapshot"
)

// IsEmpty reports whether there is nothing to drain.
func (w *Writer) IsEmpty() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return len(w.partitions) == 0
}

// Drain moves the snapshots elsewhere, the oldest first, which makes the store a spool.
// A partition goes only when send has taken all of it, so after an error or a crash
// some snapshots are sent again. It returns what it found to be damaged.
func (w *Writer) Drain(ctx context.Context, send func([]*snapshot.Record) error) (warnings []string, err error) {
	w.mutex.Lock()
	partitions := slices.Clone(w.partitions)
	w.files = nil
	w.mutex.Unlock()

	reader := &Reader{dir: w.dir}
	for _, p := range partitions {
		if err = reader.sendPartition(ctx, p.partition, send); err != nil {
			break
		}
		if err = os.RemoveAll(filepath.Join(w.dir, p.name())); err != nil {
			break
		}
		w.mutex.Lock()
		w.partitions = slices.DeleteFunc(w.partitions, func(other sizedPartition) bool { return other.serial == p.serial })
		w.mutex.Unlock()
	}
	return reader.Warnings(), err
}

func (r *Reader) sendPartition(ctx context.Context, p partition, send func([]*snapshot.Record) error) error {
	const batchBytes = 1 << 20 // in memory, records are some tens of times larger

	paths, err := p.files(r.dir)
	if err != nil {
		return err
	}
	var batch []*snapshot.Record
	var size int64
	for _, path := range paths {
		err := r.scanFile(ctx, new(scanner), path, func(file *scanner, s *snapshot.Summary) error {
			if err := file.body(); err != nil {
				return err
			}
			record, err := file.record(s)
			if err != nil {
				return err
			}
			if batch, size = append(batch, record), size+file.end-file.offset; size >= batchBytes {
				err, batch, size = send(batch), nil, 0
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(batch) == 0 {
		return nil
	}
	return send(batch)
}
