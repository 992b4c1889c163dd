package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A sample is a number of CPU samples in a stack, which is given from the root.
type sample struct {
	count  int64
	stack  []string
	labels []profile.Label
}

// cpuProfile puts its own functions on the third line of one file, and takes so many seconds.
func cpuProfile(file string, seconds int64, samples ...sample) *profile.Profile {
	cpu := profile.ValueType{Name: "cpu", Unit: "nanoseconds"}
	b := profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: 1e7, DurationNanos: seconds * 1e9,
	})
	mapping := b.Mapping(profile.Mapping{File: file, Start: 0x1000, Limit: 1 << 30, HasFunctions: true})
	for _, s := range samples {
		var stack []profile.LocationID
		for _, name := range slices.Backward(s.stack) {
			f := profile.Function{Name: name, File: file, StartLine: 3}
			if pkg, _, _ := strings.Cut(name, "."); pkg == "runtime" || pkg == "strconv" {
				f.File = "/missing/go/src/" + pkg + "/missing.go"
			}
			function := b.Function(f)
			stack = append(stack, b.Location(profile.Location{Mapping: mapping, Address: 0x2000 + uint64(function), Lines: []profile.Line{{Function: function, Line: 3}}}))
		}
		b.Sample(stack, []int64{s.count, s.count * 1e7}, b.LabelSet(profile.NewLabelSet(s.labels...)))
	}
	return b.Profile()
}

// shop takes 10 s of CPU for each unit: 60% to parse, of which half recurs, 30% to render and 10% to collect.
func shop(unit int64) *profile.Profile {
	route := func(name string) []profile.Label { return []profile.Label{{Key: "route", Text: name}} }
	return cpuProfile("/missing/shop.go", 10*unit,
		sample{300 * unit, []string{"main.main", "main.parse", "strconv.Atoi"}, route("/buy")},
		sample{300 * unit, []string{"main.main", "main.parse", "main.parse", "main.parse"}, route("/buy")},
		sample{300 * unit, []string{"main.main", "example.com/shop/page.(*Page[go.shape.int]).Render", "strconv.Atoi"}, route("/look")},
		sample{100 * unit, []string{"runtime.gcBgMarkWorker"}, nil})
}

func inputOf(p *profile.Profile) *workbench.Input {
	return &workbench.Input{Name: "shop", Profiles: []workbench.Profile{{Kind: "cpu", Profile: p}}}
}

func benchOf(t *testing.T, in, base *workbench.Input) *workbench.Workbench {
	return must(workbench.New(t.Context(), in, base, workbench.Options{}))
}

func plainQuery() workbench.Query { return workbench.Query{Options: query.Defaults()} }

// serve serves a workbench on loopback for as long as the test lasts, and returns its address.
func serve(t *testing.T, bench *workbench.Workbench, start workbench.Query) string {
	listener := must(Listen("127.0.0.1:0"))
	ctx, stop := context.WithCancel(context.Background()) // the test's own would end before a tab is closed
	ended := make(chan error)
	go func() { ended <- (&Server{Workbench: bench, Start: start}).Serve(ctx, listener) }()
	t.Cleanup(func() {
		if stop(); <-ended != nil {
			t.Error("the server did not end cleanly")
		}
	})
	return listener.URL()
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes one request, with headers given as "Name: value", and follows no redirect.
func send(t *testing.T, method, url string, body io.Reader, headers ...string) reply {
	request := must(http.NewRequestWithContext(t.Context(), method, url, body))
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func get(t *testing.T, url string) string { return send(t, http.MethodGet, url, nil).body }

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.200s", err, text)
	}
	return value
}

func encoded(p *profile.Profile) []byte {
	var file bytes.Buffer
	must(0, p.Encode(&file))
	return file.Bytes()
}

func exported(t *testing.T, bench *workbench.Workbench) (*Exported, string) {
	var file strings.Builder
	e := must(Export(t.Context(), bench, plainQuery()))
	must(0, e.Write(&file))
	return e, file.String()
}
