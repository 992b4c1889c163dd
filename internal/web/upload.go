package web

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"example.com/hotpath/internal/explore"
	"example.com/hotpath/internal/gunzip"
	"example.com/hotpath/internal/input"
	"example.com/hotpath/internal/term"
	"example.com/hotpath/internal/workbench"
)

const (
	// uploadBytes bounds a dropped file, and also what it inflates to. That is some 3 million stacks.
	uploadBytes = 256 << 20
	keptUploads = 4
)

// uploads has the workbenches of the last few dropped files.
type uploads struct {
	reading sync.Mutex // one at a time, which bounds the memory
	mutex   sync.Mutex
	list    []upload
}

type upload struct {
	Doc   string `json:"doc"` // its name in an address
	bench *workbench.Workbench
}

func (s *Server) workbench(doc string) (*workbench.Workbench, error) {
	if doc == "" {
		return s.Workbench, nil
	}
	s.uploads.mutex.Lock()
	defer s.uploads.mutex.Unlock()
	if i := slices.IndexFunc(s.uploads.list, func(u upload) bool { return u.Doc == doc }); i >= 0 {
		return s.uploads.list[i].bench, nil
	}
	return nil, errors.New("that file is no longer open; drop it on the page again")
}

// upload opens the body of a request. With "compare", what is open now is its base.
func (s *Server) upload(lifetime context.Context, w http.ResponseWriter, r *http.Request) {
	s.uploads.reading.Lock()
	defer s.uploads.reading.Unlock()
	bench, err := s.read(lifetime, r)
	if errors.Is(err, errTooLarge) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	}
	opened := upload{strings.ToLower(rand.Text()[:8]), bench}
	if err == nil {
		s.uploads.mutex.Lock()
		s.uploads.list = append(slices.Delete(s.uploads.list, 0, max(0, len(s.uploads.list)+1-keptUploads)), opened)
		s.uploads.mutex.Unlock()
	}
	writeAnswer(w, opened, err)
}

var errTooLarge = errors.New("the page takes up to 256 MB, once inflated; give this file on the command line")

func (s *Server) read(lifetime context.Context, r *http.Request) (*workbench.Workbench, error) {
	const stdin = "standard input"
	params := r.URL.Query()
	name := cmp.Or(params.Get("name"), "the file")
	if r.ContentLength > uploadBytes {
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	var base *workbench.Input
	if params.Has("compare") {
		open, err := s.workbench(params.Get("doc"))
		if err != nil {
			return nil, err
		}
		base = open.Input()
	}
	content, err := inflated(r.Body, uploadBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	sources := explore.Sources{Profiles: []string{"-"}, Input: input.Options{Stdin: content}}
	in, err := workbench.Load(r.Context(), sources, term.NewConsole(io.Discard))
	switch {
	case errors.Is(err, errTooLarge):
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s: the profile is cut short; check that it was written and copied to its end", name)
	case err != nil:
		return nil, errors.New(strings.Replace(err.Error(), stdin, name, 1))
	}
	in.Name = name
	for i, warning := range in.Warnings {
		in.Warnings[i] = strings.Replace(warning, stdin, name, 1)
	}
	return workbench.New(lifetime, in, base, s.Options)
}

// inflated takes off every layer of gzip itself, so as to bound each.
func inflated(r io.Reader, limit int64) (io.Reader, error) {
	const mostLayers = 2
	for range mostLayers + 1 {
		buffered := bufio.NewReader(&bounded{r, limit})
		if head, _ := buffered.Peek(len(gunzip.Magic)); string(head) != gunzip.Magic {
			return buffered, nil
		}
		inflater := new(gunzip.Reader)
		inflater.Reset(buffered)
		r = inflater
	}
	return nil, errors.New("it is compressed over and over; inflate it first")
}

// A bounded fails where an io.LimitedReader would pass off a part for the whole.
type bounded struct {
	io.Reader
	left int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, errTooLarge
	}
	return n, err
}
