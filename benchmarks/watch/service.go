package main

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed testdata/service.go
var serviceSource string

const stepSource = `
func init() { steps = append(steps, (*trip).handleOrderStep%[1]d) }

func (t *trip) handleOrderStep%[1]d(depth int) {
	switch {
	case depth < len(t.route):
		steps[t.route[depth]](t, depth+1)
	case t.wait != nil:
		<-t.wait
	default:
		t.buffer = make([]byte, t.size)
	}
}
`

func (l *lab) buildService() error {
	const functions = 600

	var source strings.Builder
	source.WriteString(serviceSource)
	for i := range functions {
		fmt.Fprintf(&source, stepSource, i)
	}
	path := filepath.Join(l.dir, "service.go")
	if err := os.WriteFile(path, []byte(source.String()), 0o666); err != nil {
		return err
	}
	return build(l.service, path)
}

// A service runs until its standard input is closed, so it cannot outlive the benchmark.
type service struct {
	url   string
	cmd   *exec.Cmd
	stdin io.Closer
}

func (l *lab) startService(args ...string) (*service, error) {
	cmd := exec.Command(l.service, append(args, fmt.Sprint("-stacks=", l.stacks))...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), os.Stderr
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
		return nil, err
	}
	url, err := bufio.NewReader(stdout).ReadString('\n')
	return &service{strings.TrimSpace(url), cmd, stdin}, err
}

func (s *service) stop() {
	s.stdin.Close()
	_ = s.cmd.Wait() // a failure has shown in the watch
}
