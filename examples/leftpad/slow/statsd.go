package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// statsd writes a random sample of metrics in StatsD's format, each in one Write.
type statsd struct {
	out        io.Writer
	namespace  string
	sampleRate float64
}

// Count adds n to a counter.
func (s *statsd) Count(name string, n int) {
	if s.sampled() {
		s.send(name, fmt.Sprintf("%d|c", n))
	}
}

// Timing records a duration, in milliseconds.
func (s *statsd) Timing(name string, d time.Duration) {
	if s.sampled() {
		s.send(name, fmt.Sprintf("%g|ms", float64(d.Microseconds())/1000))
	}
}

func (s *statsd) sampled() bool {
	return s.sampleRate >= 1 || rand.Float64() < s.sampleRate
}

func (s *statsd) send(name, value string) {
	metric := fmt.Sprintf("%s:%s", cleanName(name), value)
	if s.namespace != "" {
		metric = fmt.Sprintf("%s.%s", cleanName(s.namespace), metric)
	}
	if s.sampleRate < 1 {
		metric = fmt.Sprintf("%s|@%g", metric, s.sampleRate)
	}
	_, _ = io.WriteString(s.out, metric) // A lost metric must not fail a request.
}

// cleanName replaces the characters that StatsD reads as separators.
func cleanName(name string) string {
	return strings.NewReplacer(":", "_", "|", "_", "@", "_", "\n", "_").Replace(name)
}
