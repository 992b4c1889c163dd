package leftpad_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/leftpad/internal/padtest"
)

func TestSlowAndFastBehaveTheSame(t *testing.T) {
	replies := make(map[string][]servicetest.Reply)
	for _, version := range []string{"slow", "fast"} {
		program := servicetest.Build(t, "./"+version)
		t.Run(version+"/serves and logs with StatsD dead", func(t *testing.T) {
			statsd := servicetest.ListenUDP(t)
			server := servicetest.Start(t, program, "-statsd", statsd.LocalAddr().String())
			statsd.Close()
			targets := randomTargets()
			for _, target := range targets {
				replies[version] = append(replies[version], server.Get(t, target, `agent "7"`))
			}
			checkLog(t, server.Terminate(t), targets)
		})
		t.Run(version+"/sends metrics", func(t *testing.T) { testMetrics(t, program) })
		t.Run(version+"/refuses a bad rate", func(t *testing.T) {
			statsd := servicetest.ListenUDP(t).LocalAddr().String()
			output, err := exec.Command(program, "-addr", "nowhere", "-statsd", statsd, "-sample-rate", "NaN").CombinedOutput()
			if err == nil || !strings.Contains(string(output), "must be from 0 to 1") {
				t.Errorf("got %q, %v", output, err)
			}
		})
	}

	slow, fast := replies["slow"], replies["fast"]
	if len(slow) == 0 || len(fast) == 0 {
		t.Skip("both versions must run before they can be compared")
	}
	if want := (servicetest.Reply{Status: http.StatusOK, ContentType: "application/json", Body: `{"str":"******test"}` + "\n"}); slow[0] != want {
		t.Errorf("got %+v, want %+v", slow[0], want)
	}
	for i, target := range randomTargets() {
		if slow[i] != fast[i] {
			t.Errorf("%s: slow answers %+v and fast %+v", target, slow[i], fast[i])
		}
	}
}

// randomTargets returns the same requests on every call, good and bad.
func randomTargets() []string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return url.QueryEscape(choices[random.IntN(len(choices))]) }
	targets := []string{"/v1/leftpad/?str=test&len=10&chr=*"}
	for range 400 {
		length := strconv.Itoa(random.IntN(80))
		targets = append(targets, fmt.Sprintf("/v1/leftpad/?str=%s&len=%s&chr=%s",
			pick("", "test", "naïve 世界", `<a href="x">`, "\xff\n"),
			pick(length, length, length, length, "", "-1", "4097", "1e3"),
			pick("", "*", "é", "🙂", `"`, "\ufffd", "ab", "\xff")))
	}
	return targets
}

func checkLog(t *testing.T, log string, targets []string) {
	line := regexp.MustCompile(`(?m)^[\d/]{10} [\d:]{8} request url="(.*)" addr=127\.0\.0\.1:\d+ agent="agent \\"7\\""$`)
	var logged []string
	for _, match := range line.FindAllStringSubmatch(log, -1) {
		logged = append(logged, match[1])
	}
	if !slices.Equal(logged, targets) {
		t.Errorf("the log holds %d requests, and not the %d that were sent:\n%s", len(logged), len(targets), log)
	}
}

func testMetrics(t *testing.T, program string) {
	statsd := servicetest.ListenUDP(t)
	server := servicetest.Start(t, program, "-statsd", statsd.LocalAddr().String(), "-namespace", "a:b|c@d", "-sample-rate", "0.5")
	for range 80 {
		server.Get(t, "/v1/leftpad/?len=3", "")
	}
	// About 80 metrics are sent. Fewer than 40, or 40 of one kind, is a chance in 10¹⁰.
	milliseconds := regexp.MustCompile(`:[\d.]+\|ms`)
	shapes := make(map[string]bool)
	for _, metric := range padtest.ReadMetrics(t, statsd, 40) {
		shapes[milliseconds.ReplaceAllString(metric, ":T|ms")] = true
	}
	want := []string{"a_b_c_d.latency:T|ms|@0.5", "a_b_c_d.requests:1|c|@0.5"}
	if got := slices.Sorted(maps.Keys(shapes)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
