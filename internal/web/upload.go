package web

import (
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

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

const keptUploads = 4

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

func (u *uploads) find(doc string) (*workbench.Workbench, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if i := slices.IndexFunc(u.list, func(one upload) bool { return one.Doc == doc }); i >= 0 {
		return u.list[i].bench, nil
	}
	return nil, errors.New("that file is no longer open; drop it on the page again")
}

// upload opens the body of a request. With "compare", what is open now is its base.
func (s *Server) upload(lifetime context.Context, w http.ResponseWriter, r *http.Request) {
	// A browser reads no reply until it has sent the whole file, so what is refused is still taken in.
	stream := http.NewResponseController(w)
	stream.EnableFullDuplex()         //nolint:errcheck // net/http's own writer has it
	defer io.Copy(io.Discard, r.Body) //nolint:errcheck // the browser has gone
	defer stream.Flush()

	s.uploads.reading.Lock()
	defer s.uploads.reading.Unlock()
	bench, err := s.read(lifetime, r)
	if _, isPast := errors.AsType[*limit.Error](err); isPast {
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

func (s *Server) read(lifetime context.Context, r *http.Request) (*workbench.Workbench, error) {
	const stdin = "standard input"
	params := r.URL.Query()
	name := cmp.Or(params.Get("name"), "the file")
	if size, err := limit.MaxSize(); err == nil && limit.Size(r.ContentLength) > size {
		return nil, fmt.Errorf("%s: %w", name, size.Exceeded("it is"))
	}
	var base *workbench.Input
	if params.Has("compare") {
		open, err := s.workbench(params)
		if err != nil {
			return nil, err
		}
		base = open.Input()
	}
	sources := target.Target{Names: []string{"-"}, Options: input.Options{Stdin: r.Body}}
	in, err := workbench.Load(r.Context(), sources, notice.Quiet())
	if past, ok := errors.AsType[*limit.Error](err); ok {
		return nil, fmt.Errorf("%s: %w", name, past)
	} else if err != nil {
		// What is dropped comes alone, so the command line's advice on an executable does not hold.
		forPage := strings.NewReplacer(stdin, name, "give a profile after it",
			"drop a profile of it, or run hotpath view BINARY PROFILE")
		return nil, errors.New(forPage.Replace(err.Error()))
	}
	in.Name = name
	for i, warning := range in.Warnings {
		in.Warnings[i] = strings.Replace(warning, stdin, name, 1)
	}
	return workbench.New(lifetime, in, base, s.Options)
}
