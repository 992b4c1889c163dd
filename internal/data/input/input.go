// Package input reads a profile from a file, standard input or a URL, and tells its format by its content.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/gunzip"
	"example.com/hotpath/internal/sys/remote"
)

// Options say how sources are read.
type Options struct {
	Stdin io.Reader
	// These are pprof's -seconds and -timeout; zero or less is unset.
	Seconds, Timeout time.Duration //nolint:staticcheck // named after the flag
	Remote           remote.Options
	Note             func(string) // progress and warnings for standard error; may be nil
	// Trace is given a source that is an execution trace, before Open refuses it as no profile. It may be nil.
	Trace func(io.Reader)
}

func (o *Options) note(message string) {
	if o.Note != nil {
		o.Note(message)
	}
}

// An Opener reuses its decoding buffers, so use one for each goroutine.
// The zero value with Options set is ready for use.
type Opener struct {
	Options
	decoder  profile.Decoder
	inflater gunzip.Reader
}

// A Source is a profile and where it came from.
type Source struct {
	Name    string // fit to show: no secret in it
	Profile *profile.Profile
	Server  *Server // nil unless it was fetched
}

// IsURL reports whether Open would fetch source. An existing file never is.
func IsURL(source string) bool {
	if _, err := remote.ParseURL(source); err != nil {
		return false
	}
	_, err := os.Lstat(source)
	return err != nil
}

// Open reads the profile at source. An error names the source. What was wrong
// with a profile that could still be read is in its Defects, and is not noted.
func (o *Opener) Open(ctx context.Context, source string) (*Source, error) {
	name := source
	var p *profile.Profile
	var err error
	if stdin := o.Stdin; stdin == nil && source == "-" {
		return nil, errors.New("standard input: it cannot be read here; give a file or a URL")
	} else if stdin != nil && (source == "-" || source == "/dev/stdin") { // the path does not open if it is a socket
		name = "standard input"
		p, err = o.readPipe(ctx, func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil })
	} else if _, missing := os.Lstat(source); missing == nil {
		p, err = o.readFile(ctx, source)
	} else if u, notURL := remote.ParseURL(source); notURL == nil {
		return o.fetch(ctx, u)
	} else if errors.Is(notURL, remote.ErrNotURL) {
		name, err = remote.ShowUnparsed(source), o.fileError(missing)
	} else {
		name, err = remote.ShowUnparsed(source), notURL
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Source{Name: name, Profile: p}, nil
}

func (o *Opener) readFile(ctx context.Context, path string) (*profile.Profile, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, o.fileError(err)
	case info.IsDir():
		return nil, errors.New("this is a folder, not a profile; name the files in it")
	case info.Mode()&fs.ModeSocket != 0:
		return nil, errors.New("this is a socket; give it with -unix, and a URL such as http://localhost/debug/pprof/heap")
	case !info.Mode().IsRegular():
		return o.readPipe(ctx, func() (io.ReadCloser, error) { return os.Open(path) })
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, o.fileError(err)
	}
	defer file.Close()
	p, err := o.decode(regularFile{ctx, file})
	if errors.Is(err, errPerfData) {
		return o.convertPerfData(ctx, path)
	}
	return p, err
}

// fileError words a failure to open a file. It leaves out the path, which the
// caller shows in its own way.
func (o *Options) fileError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && o.Remote.Socket != "":
		return fmt.Errorf("%w; -unix needs a URL, such as http://localhost/debug/pprof/heap", err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; check the path, or begin a URL with http://", err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; check who may read it", err)
	}
	return err
}

// readPipe reads a stream whose opening and reading may block for ever and
// cannot be interrupted. When ctx ends, it leaves them behind.
func (o *Opener) readPipe(ctx context.Context, open func() (io.ReadCloser, error)) (*profile.Profile, error) {
	var p *profile.Profile
	reader := Opener{Options: o.Options} // with buffers of its own, which may be left behind too
	done := make(chan error, 1)
	go func() {
		pipe, err := open()
		if err != nil {
			done <- reader.fileError(err)
			return
		}
		defer pipe.Close()
		p, err = reader.decode(&recorder{source: pipe})
		done <- err
	}()
	select {
	case err := <-done:
		return p, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Parse parses a file, or standard input for "-".
func Parse[T any](stdin io.Reader, name string, parse func(io.Reader) (T, error)) (parsed T, err error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return parsed, err
		}
		defer file.Close()
		stdin = file
	}
	if parsed, err = parse(stdin); err != nil {
		return parsed, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}
