package watch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const serviceSource = "testdata/service/main.go"

// A program is testdata/service, built.
type program string

func buildService(t *testing.T) program {
	path := filepath.Join(t.TempDir(), "service.exe")
	if output, err := exec.Command("go", "build", "-o", path, "./"+filepath.Dir(serviceSource)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program(path)
}

type service struct {
	url  string
	pid  int
	kill func()
}

func (p program) start(t *testing.T, args ...string) service {
	t.Helper()
	cmd := exec.Command(string(p), args...)
	_, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	kill := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return service{strings.TrimSpace(line), cmd.Process.Pid, kill}
}

func (s service) get(t *testing.T, path string) string {
	t.Helper()
	response, err := http.Get(s.url + path)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

// markedLine returns the place of the line that ends in a comment.
func markedLine(t *testing.T, comment string) string {
	source, err := os.ReadFile(serviceSource)
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(strings.Split(string(source), "\n"), func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "// "+comment) })
	return fmt.Sprint(serviceSource, ":", i+1)
}

func places(findings []Finding) (list []string) {
	for _, f := range findings {
		list = append(list, fmt.Sprint(f.Rule, " ", f.File, ":", f.Line))
	}
	return list
}

func targetAt(t *testing.T, url string) Target {
	target := Target{Address: url}
	if err := target.Name(); err != nil {
		t.Fatal(err)
	}
	return target
}
