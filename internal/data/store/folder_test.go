package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/filestore"
	"example.com/hotpath/internal/data/store/snapshot"
)

// With this set to a folder, the test binary is a watcher that is there to be killed.
const victimVariable = "HOTPATH_TEST_VICTIM"

func writeForEver(dir string) {
	w, err := NewWriter(context.Background(), dir, WriteOptions{Every: every})
	first, _ := strconv.Atoi(os.Args[1])
	for i := first; err == nil; i++ {
		if err = w.Save(tick(instance("a"), i, at(float64(600*i)))); err == nil {
			_, err = fmt.Println(i)
		}
	}
	panic(err)
}

func TestSavedSnapshotsOutliveSIGKILL(t *testing.T) {
	dir, random, next := t.TempDir(), rand.New(rand.NewPCG(1, 2)), 0
	for range 15 {
		victim := exec.Command(os.Args[0], strconv.Itoa(next))
		victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"="+dir), os.Stderr
		output, err := victim.StdoutPipe()
		if err := errors.Join(err, victim.Start()); err != nil {
			t.Fatal(err)
		}
		lines, saved := bufio.NewScanner(output), -1
		for lines.Scan() {
			if saved < 0 {
				if _, err := NewWriter(t.Context(), dir, WriteOptions{Every: every}); !errors.Is(err, filestore.ErrBusy) {
					t.Errorf("a second writer got %v", err)
				}
				time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = victim.Process.Kill() })
			}
			saved, _ = strconv.Atoi(lines.Text())
		}
		_ = victim.Wait()
		first, end := countTicks(t, read(t, dir, Filter{}, snapshot.CPU))
		if next = end; saved < 0 || first != 0 || end <= saved {
			t.Fatalf("tick %d was saved, and the store has %d up to %d", saved, first, end)
		}
	}
}

// threeTicks returns a store of one file, that file, and its length after each snapshot.
func threeTicks(t *testing.T) (dir, file string, content []byte, ends []int) {
	dir = t.TempDir()
	w := newWriter(t, dir, WriteOptions{})
	defer closeWriter(t, w)
	for i := range 3 {
		save(t, w, tick(instance("a"), i, at(float64(i))))
		files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
		var err error
		if content, err = os.ReadFile(files[0]); err != nil {
			t.Fatal(err)
		}
		file, ends = files[0], append(ends, len(content))
	}
	return dir, file, content, ends
}

func put(t testing.TB, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAFileCutAnywhereKeepsItsWholeRecords(t *testing.T) {
	dir, file, content, ends := threeTicks(t)
	for length := ends[0]; length <= len(content); length++ {
		whole, _ := slices.BinarySearch(ends, length+1)
		put(t, file, content[:length])
		if _, end := countTicks(t, read(t, dir, Filter{}, snapshot.CPU)); end != whole {
			t.Fatalf("%d bytes give %d snapshots; want %d", length, end, whole)
		}
	}
	put(t, file, append(content, make([]byte, 5000)...)) // as after a loss of power
	if _, end := countTicks(t, read(t, dir, Filter{}, snapshot.CPU)); end != 3 {
		t.Errorf("with zeros at the end, there are %d snapshots", end)
	}
}

func TestDamageAnywhereIsReported(t *testing.T) {
	dir, file, content, ends := threeTicks(t)
	for offset := range content {
		whole, _ := slices.BinarySearch(ends, offset+1)
		content[offset] ^= 0x10
		put(t, file, content)
		content[offset] ^= 0x10
		r, err := tryRead(dir, Filter{}, "")
		if whole == 0 {
			expectError(t, err, "is damaged at byte 0")
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		p := r.Profiles[recording.CPU]
		if _, end := countTicks(t, p); end != whole || p.DurationNanos != int64(whole)*5e9 || len(r.Warnings) != 1 || r.Warnings[0].Code != "store-damaged" {
			t.Fatalf("with byte %d damaged, there are %d snapshots of %d ns, and %v; want %d", offset, end, p.DurationNanos, r.Warnings, whole)
		}
	}
}

func sizeOf(t *testing.T, dir string) (size int64) {
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(entry.Name(), ".snapshots") {
			info, _ := entry.Info()
			size += info.Size()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return size
}

func TestWritingGoesOnAfterFilesAreRemovedByHand(t *testing.T) {
	for _, pattern := range []string{"0*", "0*/*"} {
		dir := t.TempDir()
		w := newWriter(t, dir, WriteOptions{})
		save(t, w, tick(instance("a"), 0, at(0)))
		paths, _ := filepath.Glob(filepath.Join(dir, pattern))
		if err := os.RemoveAll(paths[0]); err != nil {
			t.Fatal(err)
		}
		if w.Save(tick(instance("a"), 1, at(1))) == nil {
			t.Error("a record was saved that builds on lost ones")
		}
		save(t, w, tick(instance("a"), 2, at(2)))
		closeWriter(t, w)
		if first, end := countTicks(t, read(t, dir, Filter{}, snapshot.CPU)); first != 2 || end != 3 {
			t.Errorf("there are ticks %d up to %d", first, end)
		}
	}
}

func TestFoldersThatAreRefused(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"a package or a recording": {"main.go": ""},
		"use a newer hotpath":      {"hotpath-store.json": `{"version": 2}`},
		"is damaged":               {"hotpath-store.json": `{"vers`},
	} {
		dir := t.TempDir()
		for name, content := range files {
			put(t, filepath.Join(dir, name), []byte(content))
		}
		_, err := NewWriter(t.Context(), dir, WriteOptions{Every: every})
		expectError(t, err, want)
	}
}
