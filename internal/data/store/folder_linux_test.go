package store

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"example.com/hotpath/internal/data/store/snapshot"
)

// A limit on the size of files cuts a write short as a full disk does, and needs no root.
func TestAFullDiskLosesOnlyWhatItRefuses(t *testing.T) {
	if flag.Lookup("test.testlogfile").Value.String() != "" { // the limit would hit that file too
		if output, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	signal.Ignore(syscall.SIGXFSZ)
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	dir, next := t.TempDir(), 0
	w := newWriter(t, dir, WriteOptions{})
	defer closeWriter(t, w)
	for room := uint64(300); room < 3000; room += 271 {
		err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max})
		for err == nil {
			if err = w.Save(tick(instance("a"), next, at(float64(next)))); err == nil {
				next++
			}
		}
		if restoring := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); restoring != nil || !errors.Is(err, syscall.EFBIG) {
			t.Fatal(restoring, err)
		}
		if first, end := countTicks(t, read(t, dir, Filter{}, snapshot.CPU)); first != 0 || end != next {
			t.Fatalf("%d were saved, and the store has %d up to %d", next, first, end)
		}
	}
	if next < 10 {
		t.Errorf("only %d were saved as room came free", next)
	}
}
