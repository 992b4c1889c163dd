// Package web puts the workbench in a browser: from a server, or as one file.
// The page's source is in ui/, and go generate bundles it.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"time"

	"example.com/hotpath/internal/job/workbench"
)

// A Server serves a workbench, and those of the files that are dropped on its page.
type Server struct {
	Workbench *workbench.Workbench
	Options   workbench.Options // for dropped files
	Start     workbench.Query   // what the page opens with

	uploads uploads
}

// answerBytes keeps an answer quick to send and to parse, whatever the profile.
const answerBytes = 900_000

var errNoSuchTopic = errors.New("there is no such view")

// Serve answers on the listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener *Listener) error {
	server := &http.Server{
		Handler:           listener.guard(s.routes(ctx)),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (s *Server) routes(lifetime context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy("'self'")+"; frame-ancestors 'none'")
		writePage(w, "hotpath", nil) //nolint:errcheck // the browser has gone
	})
	mux.HandleFunc("GET /api/overview", s.answer(s.overview))
	for _, pattern := range []string{"GET /api/{topic}", "POST /api/{topic}"} {
		mux.HandleFunc(pattern, s.answer(func(w *workbench.Workbench, r *http.Request) (any, error) {
			return question{topic: r.PathValue("topic"), params: r.URL.Query(), bytes: answerBytes, consent: r.Method == http.MethodPost}.ask(w)
		}))
	}
	mux.HandleFunc("POST /api/open", func(w http.ResponseWriter, r *http.Request) { s.upload(lifetime, w, r) })
	mux.HandleFunc("GET /report.html", s.download(func(w http.ResponseWriter, bench *workbench.Workbench, q workbench.Query) error {
		exported, err := Export(lifetime, bench, q)
		if err != nil {
			return err
		}
		attach(w, "report.html")
		return exported.Write(w)
	}))
	for _, pattern := range []string{"GET /profile.pb.gz", "GET /ui/download"} {
		mux.HandleFunc(pattern, s.download(func(w http.ResponseWriter, bench *workbench.Workbench, q workbench.Query) error {
			p, err := bench.Save(q)
			if err != nil {
				return err
			}
			attach(w, "profile.pb.gz")
			return p.Encode(w)
		}))
	}
	mux.HandleFunc("GET /ui/{page...}", s.redirectFromPprof)
	return mux
}

// workbench returns the one that a question is about: a dropped file, ranges of a store, or what was opened first.
func (s *Server) workbench(params url.Values) (*workbench.Workbench, error) {
	if doc := params.Get("doc"); doc != "" {
		return s.uploads.find(doc)
	}
	chosen, err := parseRange(params.Get("range"))
	base, baseErr := parseRange(params.Get("base"))
	if err := cmp.Or(err, baseErr); err != nil {
		return nil, err
	}
	return s.Workbench.Between(chosen, base)
}

// A session is an overview with the state to start from.
type session struct {
	*workbench.Overview
	Start string `json:"start"` // as in an address
}

func (s *Server) overview(w *workbench.Workbench, _ *http.Request) (any, error) {
	if w != s.Workbench {
		return session{Overview: w.Overview()}, nil
	}
	return session{w.Overview(), encodeQuery(s.Start).Encode()}, nil
}

// A failure is the answer to a question that has none, such as a filter that is
// no regexp. That is part of normal use, so it is no HTTP error.
type failure struct {
	Error string `json:"error"`
}

func (s *Server) answer(ask func(*workbench.Workbench, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer any
		bench, err := s.workbench(r.URL.Query())
		if err == nil {
			answer, err = ask(bench, r)
		}
		if errors.Is(err, errNoSuchTopic) {
			http.NotFound(w, r)
			return
		}
		writeAnswer(w, answer, err)
	}
}

func writeAnswer(w http.ResponseWriter, answer any, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.Write(encodeAnswer(answer, err)) //nolint:errcheck // the browser has gone
}

func encodeAnswer(answer any, err error) (encoded []byte) {
	if err == nil {
		encoded, err = json.Marshal(answer)
	}
	if err != nil {
		encoded, _ = json.Marshal(failure{err.Error()})
	}
	return encoded
}

func (s *Server) download(write func(http.ResponseWriter, *workbench.Workbench, workbench.Query) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		bench, benchErr := s.workbench(r.URL.Query())
		q, err := parseQuery(r.URL.Query())
		if err = errors.Join(benchErr, err); err == nil {
			err = write(w, bench, q)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}
}

func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment; filename="+name)
}

// redirectFromPprof keeps the bookmarks and the scripts of pprof's users working.
func (s *Server) redirectFromPprof(w http.ResponseWriter, r *http.Request) {
	view, known := map[string]string{
		"": "flame", "flamegraph": "flame", "flamegraph2": "flame", "flamegraphold": "flame",
		"graph": "graph", "top": "top", "peek": "top", "source": "source", "disasm": "source",
	}[r.PathValue("page")]
	if !known {
		http.NotFound(w, r)
		return
	}
	params := encodeQuery(s.Start)
	maps.Copy(params, r.URL.Query())
	maps.Copy(params, url.Values{"view": {view}})
	// It is relative, for the sake of a proxy that adds a prefix.
	w.Header().Set("Location", "../#"+params.Encode())
	w.WriteHeader(http.StatusFound)
}
