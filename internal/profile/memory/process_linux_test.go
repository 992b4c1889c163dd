package memory

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func measureSelf(t *testing.T, p *Process) Breakdown {
	runtime.GC()
	residence, err := p.Residence()
	if err != nil {
		t.Fatal(err)
	}
	s, err := ReadStats(bytes.NewReader(heapText(t)))
	if err != nil {
		t.Fatal(err)
	}
	b := DivideResident(s, s.HeapAlloc, residence)
	checkParts(t, b)
	return b
}

// Go's own count is above the resident size here, so that a subtraction would find nothing outside Go.
func TestMemoryOutsideGoShowsBesideAnUntouchedHeap(t *testing.T) {
	const mapped, untouched, tolerance = 96 << 20, 400 << 20, 24 << 20

	p, err := OpenProcess(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	ballast := make([]byte, untouched)
	before := measureSelf(t, p)

	outside, err := syscall.Mmap(-1, 0, mapped, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Munmap(outside) //nolint:errcheck // the test is over
	for i := 0; i < mapped; i += os.Getpagesize() {
		outside[i] = 1
	}
	after := measureSelf(t, p)
	runtime.KeepAlive(ballast)

	if gain := after.Outside - before.Outside; gain < mapped-tolerance || gain > mapped+tolerance || after.Live > before.Live+tolerance {
		t.Errorf("after %d bytes were mapped and touched, %+v became %+v", mapped, before, after)
	}
}

func TestTheWrongProcessIsRefused(t *testing.T) {
	if _, err := OpenProcess(1 << 30); err == nil || !strings.Contains(err.Error(), "no such process") {
		t.Errorf("got %v", err)
	}
	p, err := OpenProcess(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	self, _ := os.Executable()
	if own, other := p.CheckRuns(self), p.CheckRuns("/bin/another"); own != nil || other == nil {
		t.Errorf("its own program gave %v, and another %v", own, other)
	}
}
