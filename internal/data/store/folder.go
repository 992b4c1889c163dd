package store

import (
	"errors"
	"path/filepath"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/filestore"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/sys/unit"
)

// A folderSink appends records to a folder store.
type folderSink struct {
	files  *filestore.Writer
	ledger *ledger
}

func newFolderSink(dir string, o WriteOptions, ledger *ledger, notices *notices) (sink, error) {
	// Its name could then mean two things.
	if code, _ := filepath.Glob(filepath.Join(dir, "*.go")); len(code) > 0 || recording.Is(dir) {
		return nil, errors.New("this folder is a package or a recording; give the store a folder of its own")
	}
	deleted := map[string]int64{} // by flag
	report := func(d filestore.Deletion) {
		flag := "-keep"
		if d.ForSize {
			flag = "-max-size"
		}
		if d.Err != nil {
			notices.add("not-deleted", flag, "%s: %s could not delete old snapshots: %v", dir, flag, d.Err)
			return
		}
		deleted[flag] += d.Bytes
		notices.add("deleted", flag, "%s: %s has deleted %s of the watched services' snapshots, from before %s",
			dir, flag, unit.Size(float64(deleted[flag])), d.Before.Local().Format(time.RFC3339))
	}
	files, err := filestore.Create(dir, filestore.Limits{
		Services: o.Services, Keep: o.Keep, MaxSize: o.MaxSize, Deleted: report,
	})
	return folderSink{files, ledger}, err
}

func (f folderSink) Append(r *snapshot.Record) error {
	err := f.files.Append(r)
	if err == nil {
		f.ledger.stored(r)
	}
	return err
}

func (f folderSink) Close() error { return f.files.Close() }
