package explain_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/trace"
)

// A waitsScene is the report on one trace of testdata/waits.
type waitsScene struct {
	*testing.T
	*explain.Report
	source []string
	path   string
}

func (s waitsScene) line(comment string) int {
	return 1 + slices.IndexFunc(s.source, func(line string) bool { return strings.HasSuffix(line, "// "+comment) })
}

func (s waitsScene) handler(name string) *latency.Group {
	s.Helper()
	i := slices.IndexFunc(s.Handlers, func(g *latency.Group) bool { return g.Name == name })
	if i < 0 || s.Handlers[i].Count != 12 {
		s.Fatalf("%s does not have 12 requests", name)
	}
	return s.Handlers[i]
}

// part returns the one in these words, at the line that has a comment if one is given.
func (s waitsScene) part(what, comment string) latency.Part {
	s.Helper()
	for _, p := range s.Handlers[0].Mean {
		if p.What == what && (comment == "" || p.Line == s.line(comment)) {
			return p
		}
	}
	s.Fatalf("nothing %s at %q", what, comment)
	return latency.Part{}
}

func (s waitsScene) behind(p latency.Part, what, comment string) {
	s.Helper()
	if b := p.Behind; b == nil || b.What != what || b.Line != s.line(comment) {
		s.Errorf("it %s behind %+v", p.What, b)
	}
}

func (s waitsScene) has(rule, comment string) bool {
	return slices.ContainsFunc(s.Findings, func(f explain.Finding) bool {
		return f.Rule == rule && (comment == "" || f.Covers(f.File, s.line(comment)))
	})
}

func (s waitsScene) finds(rule, comment string) {
	s.Helper()
	if !s.has(rule, comment) {
		s.Errorf("there is no %s at %q", rule, comment)
	}
}

func (s waitsScene) findsNo(rule string) {
	s.Helper()
	if s.has(rule, "") {
		s.Errorf("there is a %s", rule)
	}
}

// queuesForAWorker checks that the wait before the hand-over is a queue, and the one after it the request's own job.
func (s waitsScene) queuesForAWorker(comment string) {
	s.behind(s.part("waits for a place in a pool", comment), "sleeps", "taken")
	s.finds("pool-exhausted", comment)
	own := s.part("sleeps", "taken")
	for _, p := range s.Handlers[0].Mean {
		if p.What == "waits for another goroutine" && p.Seconds > own.Seconds/2 {
			s.Errorf("%v s are not followed", p.Seconds)
		}
	}
}

// agreesWithItsClock allows for a busy machine. A request surrounds its handler, so it is never the shorter.
func (s waitsScene) agreesWithItsClock() {
	var own []float64
	text, _ := os.ReadFile(s.path + ".json")
	if err := json.Unmarshal(text, &own); err != nil || len(own) != 12 || len(s.Handlers) != 1 {
		s.Fatalf("the clock has %v (%v)", own, err)
	}
	slices.Sort(own)
	if got := s.handler("main.sleeps").Percentiles; got.P50 < 0.99*own[5] || got.Max < 0.99*own[11] || got.P50 > 1.5*own[11] {
		s.Errorf("the latency is %+v, and by the handler's own clock %v", got, own)
	}
	s.finds("sleep-or-retry", "sleep")
}

func TestRequests(t *testing.T) {
	dir := t.TempDir()
	if output, err := exec.Command("go", "run", "./testdata/waits", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	source, err := os.ReadFile("testdata/waits/main.go")
	if err != nil {
		t.Fatal(err)
	}
	const httpCall = "waits for an HTTP call"
	for name, check := range map[string]func(waitsScene){
		"h1": waitsScene.agreesWithItsClock, "tls": waitsScene.agreesWithItsClock,
		"h2": waitsScene.agreesWithItsClock, "timeout": waitsScene.agreesWithItsClock,
		"unnamed": func(s waitsScene) {
			if count := s.Handlers[0].Count; !s.Handlers[0].IsUnnamed || count != 12 {
				s.Errorf("%d requests are of %s", count, s.Handlers[0].Name)
			}
		},
		"pool": func(s waitsScene) {
			s.behind(s.part("waits for a place in a pool", "pool"), httpCall, "holds the place")
			s.finds("pool-exhausted", "pool")
		},
		"lock": func(s waitsScene) {
			s.behind(s.part("waits for a lock", "lock"), httpCall, "holds the lock")
			s.finds("lock-held-over-io", "holds the lock")
		},
		"briefLock": func(s waitsScene) { s.findsNo("lock-held-over-io") },
		"serial": func(s waitsScene) {
			if once, often := s.part(httpCall, "once"), s.part(httpCall, "serial"); once.Calls > 1 || often.Calls < 2.5 || often.Calls > 3 {
				s.Errorf("the lines make %v and %v calls", once.Calls, often.Calls)
			}
			s.finds("serial-calls", "serial")
		},
		"parallel": func(s waitsScene) {
			if p := s.part("sleeps", "slowest"); p.Share < 0.5 {
				s.Errorf("the slowest goroutine has %v of the time", p.Share)
			}
			s.findsNo("serial-calls")
		},
		"retry": func(s waitsScene) {
			s.finds("sleep-or-retry", "back-off")
			s.findsNo("serial-calls")
		},
		"query": func(s waitsScene) {
			s.behind(s.part("waits for a free SQL connection", "SQL pool"), "waits for an SQL query", "SQL pool")
			s.finds("pool-exhausted", "SQL pool")
		},
		"limit": func(s waitsScene) {
			s.part("waits for a free HTTP connection", "")
			s.finds("pool-exhausted", "")
			s.findsNo("connection-per-request")
		},
		"dial": func(s waitsScene) {
			if p := s.part("opens a connection", ""); p.Calls != 1 || p.Reach < 0.5 {
				s.Errorf("%v of the requests open %v connections", p.Reach, p.Calls)
			}
			s.findsNo("pool-exhausted")
		},
		"queue": func(s waitsScene) {
			s.behind(s.part("waits for a place in a pool", "reply"), "sleeps", "work")
			if own := s.part("sleeps", "work"); own.Seconds < 0.015 {
				s.Errorf("the request's own job takes %v s", own.Seconds)
			}
		},
		"handOver":         func(s waitsScene) { s.queuesForAWorker("hands over") },
		"handOverOrGiveUp": func(s waitsScene) { s.queuesForAWorker("offers") },
		"gather":           func(s waitsScene) { s.part("sleeps", "gathered") },
		"timedOut": func(s waitsScene) {
			s.handler("main.tooSlow")
			s.part("sleeps", "too slow")
		},
		"forgets": func(s waitsScene) { s.part("sleeps", "backs off") },
		"stream": func(s waitsScene) {
			s.part("waits for more to stream", "paces")
			s.findsNo("sleep-or-retry")
		},
		"sometimes": func(s waitsScene) {
			i := slices.IndexFunc(s.Handlers, func(g *latency.Group) bool { return g.Name == "main.cached" })
			if g := s.Handlers[i]; g.Count < 12 && !g.IsPartial {
				s.Errorf("%d requests pass for all", g.Count)
			}
		},
		"besideUnnamed": func(s waitsScene) {
			if g := s.Handlers[0]; g.Name != "main.handOver" || g.Count != 6 {
				s.Errorf("%s has %d requests", g.Name, g.Count)
			}
		},
		"hang": func(s waitsScene) {
			s.part("waits for a lock", "stuck")
			if g := s.Handlers[0]; g.Count != 3 || g.Overdue != 3 || g.Percentiles.P50 < 1 || s.Unfinished != 2 {
				s.Errorf("%d requests are left out, beside %+v", s.Unfinished, g)
			}
			if len(s.Warnings) != 1 || s.Warnings[0].Code != "requests-overdue" {
				s.Errorf("the warnings are %v", s.Warnings)
			}
			s.finds("", "stuck")
		},
		"injected": func(s waitsScene) {
			if name := s.Handlers[0].Name; !strings.Contains(name, "injected") {
				s.Errorf("the handler is %s", name)
			}
		},
		"task": func(s waitsScene) {
			s.handler("job")
			if share := s.Findings[0].Share.Latency; share > 1 {
				s.Errorf("the task is counted twice, for a share of %v", share)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := waitsScene{T: t, source: strings.Split(string(source), "\n"), path: filepath.Join(dir, name)}
			traced, err := trace.ReadFile(t.Context(), s.path)
			if err == nil {
				s.Report, err = explain.Profiles(t.Context(), nil, explain.Options{Trace: traced})
			}
			if err != nil || len(s.Handlers) == 0 || len(s.Warnings) > 0 && name != "hang" {
				t.Fatalf("%v: %+v", err, s.Report)
			}
			defer func() {
				if t.Failed() {
					_ = s.WriteText(t.Output(), 0)
				}
			}()
			if slices.Contains(s.source, "func "+name+"(http.ResponseWriter, *http.Request) {") {
				s.handler("main." + name)
			}
			check(s)

			var typical, slow float64
			g := s.Handlers[0]
			for _, p := range g.Typical {
				typical += p.Seconds
			}
			for _, p := range g.Slow {
				slow += p.Seconds
			}
			if math.Abs(typical/g.Percentiles.P50-1) > 0.051 || math.Abs(slow/g.Percentiles.Max-1) > 0.001 {
				t.Errorf("the parts add up to %v and %v, of %+v", typical, slow, g.Percentiles)
			}
		})
	}
}
