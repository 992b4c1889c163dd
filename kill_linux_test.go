package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
)

// hold locks a file, starts a child that shares the lock and leaves the process group, and never ends.
const hold = `package main

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

func main() {
	lock, _ := os.Create(os.Getenv("HELD") + ".part")
	syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	cmd := exec.Command("sleep", "300")
	cmd.Stdin, cmd.SysProcAttr = lock, &syscall.SysProcAttr{Setsid: true}
	cmd.Start()
	os.Rename(lock.Name(), os.Getenv("HELD"))
	time.Sleep(5 * time.Minute)
}
`

const holdTest = `package main

import "testing"

func TestHold(*testing.T) { main() }

func BenchmarkHold(*testing.B) { main() }
`

func TestSIGKILLLeavesNothing(t *testing.T) {
	module := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module m\ngo 1.24\n", "main.go": hold, "main_test.go": holdTest} {
		if err := os.WriteFile(filepath.Join(module, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first")
	git.Dir = module
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	patch := filepath.Join(t.TempDir(), "patch")
	if err := os.WriteFile(patch, []byte("--- /dev/null\n+++ b/f.go\n@@ -0,0 +1 @@\n+package main; func f() {}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for name, args := range map[string][]string{
		"bench":   {"bench", "-base", "HEAD"},
		"explain": {"explain"},
		"record":  {"record", "-main", "-o", filepath.Join(t.TempDir(), "out")},
		"fix":     {"fix"},
		"verify":  {"verify", "-patch", patch}, // it is killed in a test
		"time":    {"time", "go build -o $HELD.exe && $HELD.exe"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			temp, held := t.TempDir(), filepath.Join(t.TempDir(), "held")
			cmd := exec.Command("hotpath", args...)
			cmd.Dir = module
			cmd.Env = append(cmd.Environ(), recording.CacheVariable+"=off", "TMPDIR="+temp, "HELD="+held)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			var lock *os.File
			eventually(t, "it has not begun", func() bool {
				lock, _ = os.Open(held)
				return lock != nil
			})
			defer lock.Close()
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			eventually(t, "a process lives on", func() bool { return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil })
			eventually(t, "a temporary folder stays", func() bool {
				left, _ := os.ReadDir(temp)
				return len(left) == 0
			})
		})
	}
}

// Without a cache folder the spool is a temporary one. Snapshots that wait there are not to be cleared away.
func TestSIGKILLLeavesASpoolOnlyIfSnapshotsWaitInIt(t *testing.T) {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	service := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer service.Close()

	for _, c := range []struct {
		target, awaited string
		spoolsLeft      int
	}{{down.URL, "*/*/hotpath-store.json", 0}, {service.URL, "*/*/*/*.snapshots", 1}} {
		temp := t.TempDir()
		cmd := exec.Command("hotpath", "watch", "-every", "1s", "-store", "clickhouse://"+down.Listener.Addr().String()+"/db", c.target)
		cmd.Env = append(cmd.Environ(), recording.CacheVariable+"=off", "HOME=", "XDG_CACHE_HOME=", "TMPDIR="+temp)
		ended, inherited, _ := os.Pipe() // the keeper holds it until its work is done
		cmd.ExtraFiles = []*os.File{inherited}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		inherited.Close()
		eventually(t, "there is no "+c.awaited, func() bool {
			found, _ := filepath.Glob(filepath.Join(temp, c.awaited))
			return len(found) > 0
		})
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_, _ = io.Copy(io.Discard, ended)
		ended.Close()
		if left, _ := os.ReadDir(temp); len(left) != c.spoolsLeft {
			t.Errorf("with %s, it leaves %v", c.awaited, left)
		}
	}
}

func eventually(t *testing.T, failure string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			t.Error(failure)
			return
		}
	}
}
