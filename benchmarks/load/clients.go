package main

import (
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/usage"
)

type settings struct{ connections, seconds, threads int }

// A client is a load generator, and how to read its report.
type client struct {
	name    string
	command []string
	// Each pattern captures one number.
	requests, perSecond string
}

func clients(hotpath, url string, s settings) []client {
	c, d := strconv.Itoa(s.connections), strconv.Itoa(s.seconds)
	// ab sets memory aside for each request, and without -n it stops at 50,000.
	abLimit := strconv.Itoa(s.seconds * 500_000)
	return []client{
		{"hotpath", []string{hotpath, "load", "-json", "-no-profile", "-c", c, "-d", d, url}, `"replies": (\d+)`, `"requests_per_second": ([\d.]+)`},
		{"wrk", []string{"wrk", "-t", strconv.Itoa(min(s.threads, s.connections)), "-c", c, "-d", d, url}, `(\d+) requests in`, `Requests/sec: +([\d.]+)`},
		{"ab", []string{"ab", "-q", "-k", "-c", c, "-t", d, "-n", abLimit, url}, `Complete requests: +(\d+)`, `Requests per second: +([\d.]+)`},
	}
}

type result struct {
	perSecond float64
	cpuEach   time.Duration // of the whole process, from its start
}

// measure runs the client once, and checks its count against the server's.
func (c client) measure(server *server, s settings) (result, error) {
	cmd := exec.Command(c.command[0], c.command[1:]...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	before := server.answered.Load()
	usage, err := usage.Run(cmd)
	if err != nil {
		return result{}, fmt.Errorf("%w\n%s", err, &output)
	}
	requests, perSecond := find(c.requests, output.String()), find(c.perSecond, output.String())
	if requests == 0 || perSecond == 0 {
		return result{}, fmt.Errorf("its report has no requests:\n%s", &output)
	}
	// Requests may be in flight at the end of this run, and of the one before.
	if answered := float64(server.answered.Load() - before); math.Abs(answered-requests) > float64(2*s.connections) {
		return result{}, fmt.Errorf("it counted %.0f requests, and the server %.0f", requests, answered)
	}
	return result{perSecond, usage.CPU / time.Duration(requests)}, nil
}

// find returns the number that a pattern captures, or zero.
func find(pattern, text string) (number float64) {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		number, _ = strconv.ParseFloat(match[1], 64)
	}
	return number
}
