package watch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/hotpath/internal/data/store"
)

func TestTargetsSurviveWritingAndReading(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[r.IntN(len(list))] }
	value := func() string { return pick("api", "eu-west", "a b", "x=y", "日本", "it's", "a #1", `C:\dir`) }
	for range 300 {
		var want []Target
		text, end := "", pick("\n", "\r\n", "\r")
		for i := range 1 + r.IntN(5) {
			host := fmt.Sprintf("10.0.0.%d:6060", i)
			target := Target{Address: pick("", "http://", "https://u:p@") + host, Target: store.Target{Service: host, Instance: host}}
			line, space := pick("", " ", "\t")+target.Address, pick(" ", "\t", "   ", "\u00a0")
			if r.IntN(2) == 0 {
				target.Service = pick("api", "my service")
				line += space + pick("", "service=") + `"` + target.Service + `"`
			}
			for j := range r.IntN(3) {
				name, text := fmt.Sprint("label.", j), value()
				_ = target.Label(name, text)
				line += space + name + `="` + text + `"`
			}
			if r.IntN(2) == 0 {
				target.PID, target.Limit, line = 7, 1<<30, line+space+"pid=7 limit=1Gi"
			}
			text, want = text+pick("", end, `# "a comment`+end)+line+pick("", " ", ` # x=y "`)+end, append(want, target)
		}
		switch r.IntN(3) {
		case 0:
			text = "\ufeff" + text
		case 1:
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		if got, err := ReadTargets(strings.NewReader(text), Target{}); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q\n got %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

func TestBadTargetsAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                       "it has no target",
		"\napi http://u:hunter2@a:1":        "line 2: word 2 is a URL",
		"hunter2":                           "line 1: this is not a URL",
		"a:1 api hunter2":                   "line 1: word 3 is not NAME=VALUE",
		"a:1 b:2":                           "line 1: word 2 is a URL",
		"a:1,api,zone=eu":                   "line 1: this is not a URL",
		"http://a:1/,api,zone=eu":           "line 1: the URL has a comma",
		"a:1 api zone=eu,tier=web":          "line 1: word 3 has a comma",
		"a:1 api, zone=eu":                  "line 1: word 2 has a comma",
		"a:1 zone= eu":                      "line 1: word 2 has no value",
		"a:1 zone=eu zone=us":               "line 1: word 3 gives zone again",
		"a:1 pid=hunter2":                   "line 1: word 2 is not a process id",
		"a:1 limit=lots":                    "line 1: word 2 is not a size",
		`a:1 "api`:                          "line 1: a quotation mark is not closed",
		"a:1 caf\xe9":                       "line 1: this is not text in UTF-8",
		"a:1\nb:1\nhttp://a:1/debug/pprof/": "line 3: this is the target of line 1 again",
	} {
		if _, err := ReadTargets(strings.NewReader(text), Target{}); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestInstancesDifferAcrossAFleet(t *testing.T) {
	host, _ := os.Hostname()
	for address, want := range map[string]string{
		"localhost:6060":                           host + "/localhost:6060",
		"http://[::1]:6060":                        host + "/[::1]:6060",
		"https://u:secret@proxy/pods/a/?t=secret":  "proxy:443/pods/a",
		"http://10.1.2.3:80/debug/pprof/heap?gc=1": "10.1.2.3:80",
	} {
		if got := targetAt(t, address).Instance; got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func FuzzReadTargets(f *testing.F) {
	f.Add("http://a:1 api zone=\"eu west\" pid=3 # note\r\nb:2 unix=/s limit=1GB instance=b")
	f.Fuzz(func(t *testing.T, text string) {
		targets, err := ReadTargets(strings.NewReader(text), Target{})
		if err == nil && (len(targets) == 0 || CheckDistinct(targets) != nil) {
			t.Errorf("got %+v", targets)
		}
		for _, target := range targets {
			if target.Service == "" || target.Instance == "" || target.PID < 0 || target.Limit < 0 {
				t.Errorf("got %+v", target)
			}
		}
	})
}
