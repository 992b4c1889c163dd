package ab

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.com/hotpath/internal/sys/notice"
)

// KeepInput returns a file from which each run can read the input anew, or nil if there is none. A pipe is read
// to its end, into dir. One that stays silent is taken for none, as many a CI job has such a pipe that never ends.
// The file is good until ctx ends.
func KeepInput(
	ctx context.Context, input io.Reader, dir string, reporter notice.Reporter, warnings *notice.Warnings,
) (*os.File, error) {
	const silence = time.Second
	file, ok := input.(*os.File)
	if !ok {
		return nil, nil
	}
	info, err := file.Stat()
	switch {
	case err == nil && info.Mode().IsRegular():
		return file, nil
	case err != nil, info.Mode().Type() != fs.ModeNamedPipe:
		return nil, nil
	}
	kept, err := os.Create(filepath.Join(dir, "input"))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { kept.Close() })
	begun, ended := make(chan struct{}), make(chan error, 1)
	go func() { // nothing can stop its read, so nothing waits for it
		buffered := bufio.NewReader(file)
		_, _ = buffered.Peek(1) // an error comes again
		close(begun)
		_, err := buffered.WriteTo(kept)
		ended <- err
	}()
	reporter.Doing("reading the standard input")
	select {
	case <-begun:
	case <-time.After(silence):
		warnings.Add("no-input", "the pipe on standard input had nothing after the build, so the program got no input; "+
			"if it needs some, give a file, as in <in.txt")
		return nil, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-ended:
		if err != nil {
			return nil, fmt.Errorf("keeping the standard input: %w", err)
		}
		return kept, nil
	}
}
