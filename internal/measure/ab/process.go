package ab

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/usage"
)

// A process is what one run of a command or program did.
type process struct {
	usage.Usage
	exit           *exec.ExitError // nil for status 0
	lastWords      string          // of its standard error, if it failed
	stdout, stderr transcript      // if it was watched
	leftRunning    bool
}

func (p *process) status() string {
	if p.exit == nil {
		return "exit status 0"
	}
	return p.exit.Error()
}

// runProcess runs cmd and ends what it leaves running, which would disturb the next run.
// Unless it is watched, its standard output is dropped. A status other than 0 is no error.
func runProcess(cmd *proc.Cmd, scratch string, isWatched bool) (*process, error) {
	// A file, as a pipe would make us run beside the command.
	stderr, err := os.CreateTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	defer os.Remove(stderr.Name())
	defer stderr.Close()
	cmd.Stderr = stderr

	p := new(process)
	if isWatched {
		finish, err := p.stdout.listen(cmd)
		if err != nil {
			return nil, err
		}
		defer finish()
	}
	start := time.Now()
	if err = cmd.Start(); err == nil {
		p.Usage, err = usage.Wait(cmd.Cmd, start)
	}
	p.leftRunning = cmd.End()
	if errors.As(err, &p.exit) {
		p.lastWords, err = lastLines(stderr), nil
	}
	if err == nil && isWatched {
		size, _ := stderr.Seek(0, io.SeekEnd)
		_, err = io.Copy(&p.stderr, io.NewSectionReader(stderr, 0, size))
	}
	return p, err
}

// lastLines returns the end of a file, after a line break if there is anything.
func lastLines(file *os.File) string {
	const mostBytes, mostLines = 2048, 5
	size, _ := file.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-mostBytes), mostBytes))
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	return strings.TrimRight("\n"+strings.Join(lines[max(0, len(lines)-mostLines):], "\n"), "\n")
}
