package mcp

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/job/load"
)

func loadTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "load", Title: "Load and profile a server",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
		Description: "SENDS LOAD: many HTTP requests to the URL in target, which do whatever that URL does. Reports rate and " +
			"latency and, if the server has /debug/pprof, the lines where requests wait or compute. It goes only to loopback, " +
			"unless the user has allowed other hosts. It writes nothing into the project.",
	}
}

type loadRequest struct {
	common
	Seconds     float64  `json:"seconds,omitempty" jsonschema:"stop after this long (default 10, unless requests is given)"`
	Requests    int64    `json:"requests,omitempty" jsonschema:"stop after this many"`
	Connections int      `json:"connections,omitempty" jsonschema:"default 10"`
	Rate        float64  `json:"rate,omitempty" jsonschema:"requests a second; by default as fast as the server answers"`
	Method      string   `json:"method,omitempty" jsonschema:"default GET, or POST with a body"`
	Body        string   `json:"body,omitempty"`
	Headers     []string `json:"headers,omitempty" jsonschema:"each as Name: value"`
	HTTP2       bool     `json:"http2,omitempty" jsonschema:"speak HTTP/2, or h2c without TLS"`
	Pprof       string   `json:"pprof,omitempty" jsonschema:"the URL of the server's profiles, if they are on another port"`
}

type loaded struct {
	Requests          int64            `json:"requests"`
	Errors            int64            `json:"errors"`
	RequestsPerSecond float64          `json:"requests_per_second"`
	Latency           load.Percentiles `json:"latency_seconds"`
	Statuses          map[string]int64 `json:"statuses"`
	explanation
}

func (l loaded) page(skip int) loaded {
	l.explanation = l.explanation.page(skip)
	return l
}

func sendLoad(ctx context.Context, c call, r loadRequest) (l loaded, err error) {
	plan, profiling, err := c.plan(r)
	if err != nil {
		return l, err
	}
	report, err := load.Run(ctx, plan, profiling, c)
	if err == nil {
		err = cmp.Or(report.Save(""), report.Unanswered())
	}
	if err != nil {
		return l, err
	}
	l = loaded{Requests: report.Requests, Errors: report.Errors, RequestsPerSecond: report.RequestsPerSecond, Latency: report.Latency}
	l.Statuses = map[string]int64{}
	for status, count := range report.Statuses {
		l.Statuses[strconv.Itoa(status)] = count
	}
	for _, kind := range report.ErrorKinds {
		report.Warnings.Add("request-errors", "%d requests failed: %s", kind.Count, kind.Message)
	}
	l.Summary, l.Findings = digest(report.WriteSummary), findings(report.Findings)
	l.footer = c.footer(report.Warnings, afterFindings(report.Findings, false))
	return l, nil
}

func (c call) plan(r loadRequest) (p load.Plan, profiling *load.Profiling, err error) {
	p = load.Plan{
		Requests: r.Requests, Duration: seconds(r.Seconds), Rate: r.Rate, Connections: r.Connections,
		Method: r.Method, KeepAlive: true, HTTP2: r.HTTP2,
	}
	p.Remote.Headers = r.Headers
	if r.Body != "" {
		p.Body = []byte(r.Body)
	}
	profiling = &load.Profiling{Required: r.Pprof != ""}
	if r.Pprof != "" {
		if profiling.URL, err = c.url(r.Pprof); err != nil {
			return p, nil, err
		}
	}
	for text := range strings.FieldsSeq(r.Target) {
		u, err := c.url(text)
		if err != nil {
			return p, nil, err
		}
		p.Targets = append(p.Targets, load.Target{URL: u})
	}
	if p.Targets == nil {
		return p, nil, errors.New("load needs a URL as its target, such as http://localhost:8080/")
	}
	return p, profiling, nil
}

func (c call) url(text string) (*url.URL, error) {
	u, err := load.ParseURL(text)
	if err != nil {
		return nil, err
	}
	return u, c.checkHost(u)
}
