package filestore

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/data/store/snapshot"
)

// IsEmpty reports whether there is nothing to drain.
func (w *Writer) IsEmpty() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return len(w.partitions) == 0
}

// A progress is how many records of a partition have been sent.
type progress struct{ serial, records int }

// Drain moves the snapshots elsewhere, the oldest first, which makes the store a spool.
// After an error, the next call goes on with the batch that failed. A partition goes only
// when send has taken all of it, so after a crash some snapshots are sent again.
// It returns what it found to be damaged. One call may run at a time.
func (w *Writer) Drain(ctx context.Context, send func([]*snapshot.Record) error) (warnings []string, err error) {
	w.mutex.Lock()
	partitions := slices.Clone(w.partitions)
	w.files = nil
	w.mutex.Unlock()

	reader := &Reader{dir: w.dir}
	for _, p := range partitions {
		if w.drained.serial != p.serial {
			w.drained = progress{serial: p.serial}
		}
		err = reader.sendPartition(ctx, p.partition, w.drained.records, func(batch []*snapshot.Record) error {
			err := send(batch)
			if err == nil {
				w.drained.records += len(batch)
			}
			return err
		})
		if err != nil {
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

func (r *Reader) sendPartition(ctx context.Context, p partition, skip int, send func([]*snapshot.Record) error) error {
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
			skip--
			if skip >= 0 {
				return nil
			}
			record, err := file.record(s)
			if err != nil {
				return err
			}
			batch, size = append(batch, record), size+file.end-file.offset
			if size >= batchBytes {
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
