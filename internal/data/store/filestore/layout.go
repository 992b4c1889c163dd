// Package filestore keeps snapshots in plain files.
//
// Files are only ever added to, by one writer, and removed whole. A record says
// how long it is and has checksums, so one that was cut off is simply not there:
// nothing needs repair after a crash, and readers need no lock. A partition lasts
// an hour at most, and an eighth of what is kept, as files are deleted whole.
//
// # Format, version 1
//
// A file is a row of records. Numbers are unsigned varints, unless said otherwise.
// A text, a section and an entry start with their length. A record has:
//
//   - A header of five little-endian 32-bit numbers: the lengths of the summary and of
//     the body, the CRC-32 of each, and that of these 16 bytes.
//   - The summary: stretch, time and span in nanoseconds; service; instance; the number
//     of labels, and each key and value; the seven figures of memory. Then for CPU, heap
//     and goroutines: 0, or 1 with the period, the time in which the counters counted,
//     and the total of each sample type.
//   - The body: the number of texts, frames and stacks that it builds on, where 0 starts
//     the numbering anew. Sections with the new texts, frames and stacks. A section for
//     each profile, with a stack's number and its values, again and again.
//
// A frame is an entry with the function, file, line and first line of each inlined call,
// the innermost first. Names are numbers of texts. A stack is an entry with its depth and
// its frames from the leaf, then the key, text, number and unit of each label.
package filestore

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/atomicfile"
)

const (
	version      = 1
	manifestName = "hotpath-store.json"
	lockName     = "hotpath-store.lock"
	extension    = ".snapshots"
)

// SnapshotFiles is the pattern, within a store, of the files that hold snapshots.
const SnapshotFiles = "*/*" + extension

type manifest struct {
	Version int `json:"version"`
}

// Is reports whether dir is a store.
func Is(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestName))
	return err == nil
}

func checkVersion(dir string) error {
	content, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return err
	}
	var m manifest
	if json.Unmarshal(content, &m) != nil || m.Version < 1 {
		return fmt.Errorf(`%s is damaged; if this hotpath wrote the store, put {"version": %d} in that file`,
			manifestName, version)
	} else if m.Version > version {
		return fmt.Errorf("the store has format version %d, and this hotpath knows only %d; use a newer hotpath",
			m.Version, version)
	}
	return nil
}

func writeManifest(dir string) error {
	return atomicfile.Write(filepath.Join(dir, manifestName), func(w io.Writer) error {
		if err := json.NewEncoder(w).Encode(manifest{version}); err != nil {
			return err
		}
		if file, ok := w.(*os.File); ok {
			return file.Sync()
		}
		return nil
	})
}

// A partition is a folder with a file for each service. It needs no other to be read.
type partition struct {
	serial     int
	start, end time.Time
}

// lateness is how long before its start a partition takes snapshots. They come
// out of order, as one target answers more slowly than the next.
const lateness = 10 * time.Minute

const timeInName = "20060102T150405Z"

func (p partition) name() string {
	return fmt.Sprintf("%06d_%s_%s", p.serial, p.start.UTC().Format(timeInName), p.end.UTC().Format(timeInName))
}

// overlaps reports whether the partition may hold a time from one up to another, which is zero for no bound.
func (p partition) overlaps(from, to time.Time) bool {
	return from.Before(p.end) && (to.IsZero() || to.After(p.start.Add(-lateness)))
}

func parsePartition(name string) (p partition, ok bool) {
	if fields := strings.Split(name, "_"); len(fields) == 3 {
		p.serial, _ = strconv.Atoi(fields[0])
		p.start, _ = time.Parse(timeInName, fields[1])
		p.end, _ = time.Parse(timeInName, fields[2])
	}
	return p, p.name() == name
}

// listPartitions returns them in the order in which they were made.
func listPartitions(dir string) ([]partition, error) {
	entries, err := os.ReadDir(dir)
	var partitions []partition
	for _, entry := range entries {
		if p, ok := parsePartition(entry.Name()); ok && entry.IsDir() {
			partitions = append(partitions, p)
		}
	}
	slices.SortFunc(partitions, func(a, b partition) int { return cmp.Compare(a.serial, b.serial) })
	return partitions, err
}

// files returns the paths of a partition's files. One that has just expired has none.
func (p partition) files(dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, p.name()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == extension {
			paths = append(paths, filepath.Join(dir, p.name(), entry.Name()))
		}
	}
	return paths, err
}

// fileName is safe on any file system, whatever the service is called. Its start is for people.
func fileName(service string) string {
	const longest = 40

	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, service)
	hash := sha256.Sum256([]byte(service))
	return fmt.Sprintf("%s_%x%s", plain[:min(len(plain), longest)], hash[:8], extension)
}
