package servicetest

import (
	"bufio"
	"io"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait, so that a fault is a failure and not a hang.
const patience = time.Minute

// Build compiles the main package in dir and returns the path of the program.
func Build(t *testing.T, dir string) string {
	t.Helper()
	// The test cache cannot see what the compiler reads. Listing the examples
	// from this process makes an edit to one of them run the test again.
	examples := filepath.Join(dir, "..", "..")
	if err := filepath.WalkDir(examples, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "example.exe")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, dir).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", dir, err, output)
	}
	return program
}

// Process is a running service.
type Process struct {
	url    string
	client *http.Client
	cmd    *exec.Cmd
	stdout strings.Builder
	stderr *bufio.Reader
}

// Start runs program on a free loopback port, at most until the test ends.
func Start(t *testing.T, program string, args ...string) *Process {
	t.Helper()
	p := &Process{
		client: &http.Client{Transport: &http.Transport{}, Timeout: patience},
		cmd:    exec.CommandContext(t.Context(), program, append([]string{"-addr", "127.0.0.1:0"}, args...)...),
	}
	p.cmd.Stdout = &p.stdout
	stderr, err := p.cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Stop()
		_ = p.cmd.Wait() // The end of the test has killed it, unless Terminate came first.
	})

	p.stderr = bufio.NewReader(stderr)
	line, err := p.stderr.ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok {
		t.Fatalf("the service said %q and not its address (%v)", line, err)
	}
	p.url = url
	return p
}

// Reply is what a client sees of a response.
type Reply struct {
	Status      int
	ContentType string
	Body        string
}

// Get requests target, a path with its query. Any goroutine may call it.
func (p *Process) Get(t *testing.T, target, userAgent string) Reply {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, p.url+target, nil)
	if err != nil {
		t.Error(err)
		return Reply{}
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := p.client.Do(request)
	if err != nil {
		t.Error(err)
		return Reply{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return Reply{response.StatusCode, response.Header.Get("Content-Type"), string(body)}
}

// Terminate sends SIGTERM, requires a clean exit, and returns all that the
// service wrote on standard output. On Windows it skips the rest of the test.
func (p *Process) Terminate(t *testing.T) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	p.client.CloseIdleConnections() // A server gives a connection that was never used 5 s to speak.
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	complaints, _ := io.ReadAll(p.stderr)
	if err := p.cmd.Wait(); err != nil || len(complaints) > 0 {
		t.Fatalf("the exit was not clean (%v): %s", err, complaints)
	}
	return p.stdout.String()
}
