// Package input opens a source, which is a file, standard input or a URL, and
// tells its format by its content.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/remote"
)

// Options say how sources are read.
type Options struct {
	Stdin            io.Reader
	Seconds, Timeout time.Duration // pprof's -seconds and -timeout; zero or less is unset
	Remote           remote.Options
	Note             func(string) // progress and warnings for standard error; may be nil
}

// An Opener reuses its decoding buffers, so use one for each goroutine.
// The zero value with Options set is ready for use.
type Opener struct {
	Options
	decoder profile.Decoder
}

// A Source is a profile and where it came from.
type Source struct {
	Name    string // fit to show: no secret in it
	Profile *profile.Profile
	Server  *Server // nil unless it was fetched
}

// A Server is where a profile was fetched from.
type Server struct{}

// Symbols asks the server for the names of the functions at those addresses.
func (s *Server) Symbols(context.Context, []uint64) (map[uint64]string, error) {
	return nil, errors.ErrUnsupported
}

// IsURL reports whether Open would fetch source.
func IsURL(string) bool { return false }

// Open reads the profile at source. An error names the source.
func (o *Opener) Open(_ context.Context, source string) (*Source, error) {
	r := o.Stdin
	if source != "-" {
		file, err := os.Open(source)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		r = file
	}
	p, err := o.decoder.Decode(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return &Source{Name: source, Profile: p}, nil
}
