package cli_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/hotpath/internal/cli"
	"example.com/hotpath/internal/data/recording"
)

// loadOutput is the part of the JSON of hotpath load that the tests read.
type loadOutput struct {
	Version, Requests, Errors int
	Seconds                   float64
	PerSecond                 float64            `json:"requests_per_second"`
	Latency                   map[string]float64 `json:"latency_seconds"`
	Statuses                  map[string]int
	Findings                  []loadFinding
	Warnings                  []struct{ Code string }
	Server                    struct {
		PerRequest struct{ Bytes float64 } `json:"per_request"`
	}
}

type loadFinding struct{ File, Function string }

func runLoad(t *testing.T, stdin string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs strings.Builder
	status = cli.Run(append([]string{"load"}, args...), strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), status
}

func runLoadJSON(t *testing.T, stdin string, args ...string) (output loadOutput) {
	t.Helper()
	stdout, stderr, status := runLoad(t, stdin, append(args, "-json")...)
	if err := json.Unmarshal([]byte(stdout), &output); err != nil || status != 0 {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	return output
}

func TestLoadTakesTheFlagsOfAbAndWrk(t *testing.T) {
	var posted atomic.Int64
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method+r.Header.Get("Content-Type")+r.Header.Get("X-Tag")+string(body) == "POSTtext/plain7hello" {
			posted.Add(1)
		}
		if r.URL.Path != "/" {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer s.Close()

	got := runLoadJSON(t, "hello", "-k", "-c", "3", "-n", "50", "-p", "-", "-T", "text/plain", "-H", "X-Tag: 7", s.URL)
	if got.Version != 1 || got.Requests != 50 || got.Statuses["200"] != 50 || posted.Load() != 50 || got.PerSecond != 50/got.Seconds ||
		got.Latency["p50"] <= 0 || got.Latency["p999"] != got.Latency["max"] || got.Findings == nil || got.Warnings[len(got.Warnings)-1].Code != "no-pprof" {
		t.Errorf("%d were posted, and the report is %+v", posted.Load(), got)
	}
	got = runLoadJSON(t, "/\n/missing\n", "-d", "0.3", "-no-profile", "-urls", "-", s.URL)
	if got.Seconds < 0.3 || got.Statuses["404"] != got.Requests/2 {
		t.Errorf("the report is %+v", got)
	}
}

func TestLoadsAreKeptAndCompared(t *testing.T) {
	var status atomic.Int64
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer s.Close()
	record := func(code int64) (dir string, got loadOutput) {
		status.Store(code)
		dir = filepath.Join(t.TempDir(), "run")
		return dir, runLoadJSON(t, "", "-n", "500", "-c", "2", "-no-profile", "-o", dir, s.URL+"/?key=secret")
	}
	before, first := record(http.StatusOK)
	after, second := record(http.StatusOK)
	var out strings.Builder
	var compared struct {
		Rows []struct {
			Unit     string
			Old, New float64
		}
	}
	exit := cli.Run([]string{"compare", "-json", before, after}, nil, &out, io.Discard)
	if err := json.Unmarshal([]byte(out.String()), &compared); err != nil || exit != 0 || len(compared.Rows) != 3 {
		t.Fatalf("status %d, %v\n%s", exit, err, &out)
	}
	want := map[string][2]float64{
		"p50-sec":    {first.Latency["p50"], second.Latency["p50"]},
		"p99-sec":    {first.Latency["p99"], second.Latency["p99"]},
		"requests/s": {first.PerSecond, second.PerSecond},
	}
	for _, row := range compared.Rows {
		if [2]float64{row.Old, row.New} != want[row.Unit] {
			t.Errorf("got %+v, want %v", row, want[row.Unit])
		}
	}
	if manifest, err := os.ReadFile(filepath.Join(before, "hotpath.json")); err != nil || strings.Contains(string(manifest), "secret") {
		t.Errorf("%v\n%s", err, manifest)
	}

	broken, _ := record(http.StatusInternalServerError)
	if exit := cli.Run([]string{"compare", "-threshold", "5%", "-pass-undecided", before, broken}, nil, &out, io.Discard); exit != 2 {
		t.Errorf("a server that fails gives status %d", exit)
	}
}

func TestLoadErrors(t *testing.T) {
	plain, down := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer plain.Close()
	down.Close()
	for want, args := range map[string][]string{
		"needs a URL":             {},
		"argument 1":              {"-H", "Authorization:", "secret", plain.URL},
		"-c must be above zero":   {"-c", "0", plain.URL},
		"-n must be above zero":   {"-n", "0", plain.URL},
		"a time above zero":       {"-d", "0", plain.URL},
		"use one":                 {"-body", "a", "-p", "b", plain.URL},
		"nothing for -pprof":      {"-no-profile", "-pprof", plain.URL, plain.URL},
		`import _ "net/http/`:     {"-o", filepath.Join(t.TempDir(), "run"), plain.URL},
		"no request was answered": {"-n", "3", strings.Replace(down.URL, "//", "//me:secret@", 1) + "/?key=secret"},
	} {
		if stdout, stderr, status := runLoad(t, "", args...); status != 2 || !strings.Contains(stderr, want) || strings.Contains(stdout+stderr, "secret") {
			t.Errorf("%q: status %d, and not %q in\n%s%s", args, status, want, stdout, stderr)
		}
	}
}

func TestLoadNamesTheCostsOfLeftpad(t *testing.T) {
	program := filepath.Join(t.TempDir(), "leftpad.exe")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../examples/leftpad/slow").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	statsd, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer statsd.Close()
	cmd := exec.CommandContext(t.Context(), program, "-addr", "127.0.0.1:0", "-statsd", statsd.LocalAddr().String())
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	address := strings.TrimSpace(strings.TrimPrefix(line, "listening on "))

	dir := filepath.Join(t.TempDir(), "run")
	got := runLoadJSON(t, "", "-n", "50000", "-o", dir, address+"/v1/leftpad/?str=test&len=50&chr=*")
	for _, function := range []string{"main.leftPad", "main.cleanName", "main.(*handler).ServeHTTP"} {
		if !slices.ContainsFunc(got.Findings, func(f loadFinding) bool { return f.Function == function }) {
			t.Errorf("%s is not among %v", function, got.Findings)
		}
	}
	if saved, err := recording.Open(dir); err != nil || len(saved.Profiles) != len(recording.Types()) || got.Server.PerRequest.Bytes < 46*25 {
		t.Errorf("the report is %+v, and the recording %+v (%v)", got, saved, err)
	}
}

func TestLoadSendsCredentialsOnlyWhereTheyAreAimed(t *testing.T) {
	var got [2]atomic.Value
	var urls [2]string
	for i := range urls {
		s := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			got[i].Store(r.Header.Get("Accept") + r.Header.Get("X-Key") + password)
		}))
		defer s.Close()
		urls[i] = s.URL
	}
	both, withPassword := urls[0]+"\n"+urls[1], strings.Replace(urls[0], "//", "//me:P@", 1)
	for _, c := range []struct {
		list string
		args []string
		want [2]string // nothing arrives if the command is refused
	}{
		{both, []string{"-urls", "-"}, [2]string{}},
		{"", urls[:], [2]string{}},
		{urls[1], []string{"-urls", "-", urls[0]}, [2]string{}},
		{urls[1], []string{"-urls", "-"}, [2]string{"", "AK"}},
		{"/\n" + urls[1], []string{"-urls", "-", withPassword}, [2]string{"AKP", "A"}},
		{both, []string{"-urls", "-", "-credentials-for", urls[1]}, [2]string{"A", "AK"}},
		{both, []string{"-urls", "-", "-credentials-for", "*"}, [2]string{"AK", "AK"}},
	} {
		got[0].Store("")
		got[1].Store("")
		_, stderr, status := runLoad(t, c.list, append([]string{"-n", "2", "-no-profile", "-H", "X-Key: K", "-H", "Accept: A"}, c.args...)...)
		isRefused, isWithheld := c.want == [2]string{}, slices.Contains(c.want[:], "A")
		if got[0].Load() != c.want[0] || got[1].Load() != c.want[1] || (status == 2) != isRefused ||
			strings.Contains(stderr, "-credentials-for") != (isRefused || isWithheld) {
			t.Errorf("%q: the servers got %q and %q, with status %d\n%s", c.args, got[0].Load(), got[1].Load(), status, stderr)
		}
	}
}
