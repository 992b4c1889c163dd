package probe

import (
	"os"
	"path/filepath"
	"runtime/pprof"
)

var folder string

// claim reports whether this process is the one to profile. The processes that
// it starts may run the same binary, and must be left alone.
func claim() bool {
	folder = os.Getenv("HOTPATH_PROBE")
	os.Unsetenv("HOTPATH_PROBE")
	return folder != "" && mark("started")
}

// mark notes an event, and reports whether it is the first of its kind.
func mark(event string) bool {
	file, err := os.OpenFile(filepath.Join(folder, event), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0600)
	return err == nil && file.Close() == nil
}

// writeProfile keeps the earlier state of the profile until the later is whole,
// as the process may end at any moment.
func writeProfile(name string) {
	path := filepath.Join(folder, name)
	file, err := os.Create(path + ".part")
	if err != nil {
		return
	}
	err = pprof.Lookup(name).WriteTo(file, 0)
	if file.Close() == nil && err == nil {
		_ = os.Rename(file.Name(), path) // the earlier state then stays
	}
}
