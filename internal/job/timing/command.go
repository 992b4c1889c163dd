package timing

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/usage"
)

// run runs a command line once, with no input, and drops its output. It ends what
// the command leaves running, which would disturb the next run.
func (t *timing) run(ctx context.Context, line string) (used usage.Usage, err error) {
	// A file, as a pipe would make us run beside the command, and wait for what it leaves behind.
	stderr, err := os.CreateTemp(t.scratch, "")
	if err != nil {
		return usage.Usage{}, err
	}
	defer os.Remove(stderr.Name())
	defer stderr.Close()

	cmd := command(ctx, line)
	cmd.Stderr = stderr
	start := time.Now()
	if err = cmd.Start(); err == nil {
		used, err = usage.Wait(cmd.Cmd, start)
	}
	if cmd.End() {
		t.leftRunning[line] = true
	}
	switch {
	case ctx.Err() != nil:
		return used, ctx.Err()
	case err != nil:
		return used, fmt.Errorf(`%q failed (%w); if that is expected, end it with "|| true"%s`, line, err, lastLines(stderr))
	}
	return used, nil
}

// command leaves out the shell where it has nothing to do, as its time would count.
func command(ctx context.Context, line string) *proc.Cmd {
	words := strings.Fields(line)
	if len(words) > 0 && !strings.ContainsAny(line, "|&;<>()$`\\\"'*?[]{}#~%!^\n") && !strings.Contains(words[0], "=") {
		if _, err := exec.LookPath(words[0]); err == nil {
			return proc.Command(ctx, words[0], words[1:]...)
		}
	}
	return proc.Shell(ctx, line)
}

// lastLines returns the end of a file, after a line break if there is anything.
func lastLines(file *os.File) string {
	const mostBytes, mostLines = 2048, 5
	size, _ := file.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-mostBytes), mostBytes))
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	return strings.TrimRight("\n"+strings.Join(lines[max(0, len(lines)-mostLines):], "\n"), "\n")
}
