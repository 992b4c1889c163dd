//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/hotpath/internal/testkit/proftest"
)

const pipedModule = `
-- go.mod --
module example.com/m

go 1.21
-- m_test.go --
package m

import "testing"

func BenchmarkMake(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = make([]byte, 1000)
	}
}
-- m.go --
package m

var kept = make([]byte, 1)
-- chatty/main.go --
package main

import (
	"fmt"
	"os"
	"os/exec"
)

func main() {
	helper := exec.Command("sh", "-c", "sleep 30; echo hotpath: an orphan was left >&2")
	helper.Stderr = os.Stderr
	helper.Start()
	for {
		fmt.Println("more")
	}
}
-- old.txt --
BenchmarkA 1 100 ns/op
`

// TestClosedPipe runs each command as if before "| head", when head has already left.
func TestClosedPipe(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	words := strings.NewReplacer("PROFILE", proftest.Save(t, proftest.Random(5, 0)), "URL", server.URL)
	for line, wantFile := range map[string]string{
		"help":                                "",
		"pprof -top PROFILE":                  "",
		"pprof -svg PROFILE":                  "",
		"pprof -top -o /dev/stdout PROFILE":   "",
		"view -o /dev/stdout PROFILE":         "",
		"explain -benchtime 100x .":           "",
		"explain ./chatty":                    "",
		"escape -benchtime 100x .":            "",
		"fix -benchtime 100x -o m.patch .":    "m.patch",
		"record -json -benchtime 100x -o r .": "r/hotpath.json",
		"bench -budget 100ms -o new.txt .":    "new.txt",
		"compare old.txt old.txt":             "",
		"time -runs 1 true":                   "",
		"load -n 5 -no-profile URL":           "",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			dir, scratch := t.TempDir(), t.TempDir()
			reader, writer, err := os.Pipe()
			if err == nil {
				err = txtar.Write(txtar.Parse([]byte(pipedModule)), dir)
			}
			if err != nil {
				t.Fatal(err)
			}
			reader.Close()
			defer writer.Close()

			var stderr strings.Builder
			cmd := exec.Command("hotpath")
			for word := range strings.FieldsSeq(line) {
				cmd.Args = append(cmd.Args, words.Replace(word))
			}
			cmd.Dir, cmd.Stdout, cmd.Stderr = dir, writer, &stderr
			cmd.Env = append(cmd.Environ(), "HOTPATH_CACHE=off", "TMPDIR="+scratch)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			_ = cmd.Run() // the status is looked at below

			if end := cmd.ProcessState.Sys().(syscall.WaitStatus); end.Signal() != syscall.SIGPIPE && end.ExitStatus() != 141 {
				t.Errorf("it ended with %v", cmd.ProcessState)
			}
			if said := stderr.String(); strings.Contains(said, "hotpath: ") || strings.Contains(said, "pipe") {
				t.Errorf("it said %q", said)
			}
			drafts, _ := filepath.Glob(filepath.Join(dir, ".*"))
			if left, _ := os.ReadDir(scratch); len(left)+len(drafts) > 0 {
				t.Errorf("it left %v %v", left, drafts)
			}
			if _, err := os.Stat(filepath.Join(dir, wantFile)); err != nil {
				t.Error(err)
			}
		})
	}
}
