// Package load sends HTTP load, and measures what the server makes of it.
//
// Requests are encoded once. Each connection has a goroutine that writes one and
// reads past its reply, in place and without allocating. A request ends as
// one reply or as one error.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/remote"
)

// A Plan is the load to send. Its errors name the flags of hotpath load.
type Plan struct {
	Targets   []Target // they are requested in turn
	Method    string   // by default GET, or POST unless Body is nil
	Body      []byte
	Remote    remote.Options
	KeepAlive bool
	HTTP2     bool // through net/http; without TLS that is h2c, with prior knowledge
	// Connections is by default 10, and then a fixed rate adds as many as it needs.
	Connections int

	// The run ends at the first of these that is reached. Zero is unset; with neither, it lasts 10 seconds.
	Requests int64
	Duration time.Duration

	// Rate is requests a second. With zero, a connection sends again as soon as it has its reply.
	Rate    float64
	Timeout time.Duration // for one request, from connecting to the end of its reply; by default 10 seconds

	Keep bool // the report gets a Recording of the latencies, with or without profiles

	mostConnections int // that there may come to be, to keep a fixed rate
}

// Longest bounds every time in a plan, and so every latency.
const Longest = 30 * 24 * time.Hour

func (p *Plan) setDefaults() {
	if p.Connections == 0 {
		p.Connections, p.mostConnections = 10, 500 // within the usual limit of 1,024 open files
	}
	if p.Requests == 0 && p.Duration == 0 {
		p.Duration = 10 * time.Second
	}
	p.Timeout = cmp.Or(p.Timeout, 10*time.Second)
	usual := http.MethodGet
	if p.Body != nil {
		usual = http.MethodPost
	}
	p.Method = strings.ToUpper(cmp.Or(p.Method, usual))
}

func (p *Plan) check() error {
	const mostConnections = 100_000

	switch {
	case len(p.Targets) == 0:
		return errors.New("there is no URL to request")
	case !remote.IsToken(p.Method):
		return fmt.Errorf("-method cannot be %q; give one word, such as POST", p.Method)
	case p.Connections < 1 || p.Connections > mostConnections:
		return fmt.Errorf("-c is %d, and must be from 1 to %d", p.Connections, mostConnections)
	case p.Requests < 0 || p.Duration < 0:
		return errors.New("the run needs an end; give -n or -d, above zero")
	case p.Timeout <= 0:
		return errors.New("-timeout must be above zero")
	case p.Rate < 0 || math.IsNaN(p.Rate) || math.IsInf(p.Rate, 0):
		return fmt.Errorf("-rate is %v; give requests a second, above zero", p.Rate)
	case max(p.Duration, p.Timeout) > Longest, p.Rate > 0 && p.Duration == 0 && float64(p.Requests)/p.Rate > Longest.Seconds():
		return errors.New("the run could take over 30 days; shorten it")
	}
	return nil
}

// planned returns how many requests the plan has at most.
func (p *Plan) planned() int64 {
	const unlimited, roundingError = 1 << 62, 1e-6

	count := int64(unlimited)
	if p.Rate > 0 && p.Duration > 0 {
		count = int64(min(max(1, math.Ceil(p.Rate*p.Duration.Seconds()-roundingError)), unlimited))
	}
	if p.Requests > 0 {
		count = min(count, p.Requests)
	}
	return count
}

// due returns when request number i is to be sent at a fixed rate, counted from the start.
func (p *Plan) due(i int64) time.Duration {
	return time.Duration(float64(i) / p.Rate * float64(time.Second))
}
