package main

import (
	"io"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

// statsd writes a random sample of metrics in StatsD's format, each in one Write.
type statsd struct {
	out        io.Writer
	sampleRate float64
	// The namespace and the rate are the same in every metric, so they are formatted once.
	prefix, suffix []byte
	// A buffer that goes to an io.Writer cannot live on the stack.
	buffers sync.Pool
}

func newStatsd(out io.Writer, namespace string, sampleRate float64) *statsd {
	s := &statsd{out: out, sampleRate: sampleRate}
	s.buffers.New = func() any { return new(make([]byte, 0, 128)) }
	if namespace != "" {
		s.prefix = append(appendName(nil, namespace), '.')
	}
	if sampleRate < 1 {
		s.suffix = strconv.AppendFloat([]byte("|@"), sampleRate, 'g', -1, 64)
	}
	return s
}

// Count adds n to a counter.
func (s *statsd) Count(name string, n int) {
	if s.sampled() {
		var digits [24]byte
		s.send(name, strconv.AppendInt(digits[:0], int64(n), 10), "|c")
	}
}

// Timing records a duration, in milliseconds.
func (s *statsd) Timing(name string, d time.Duration) {
	if s.sampled() {
		var digits [24]byte
		s.send(name, strconv.AppendFloat(digits[:0], float64(d.Microseconds())/1000, 'g', -1, 64), "|ms")
	}
}

func (s *statsd) sampled() bool {
	return s.sampleRate >= 1 || rand.Float64() < s.sampleRate
}

func (s *statsd) send(name string, value []byte, kind string) {
	buffer := s.buffers.Get().(*[]byte)
	metric := (*buffer)[:0]
	metric = append(metric, s.prefix...)
	metric = appendName(metric, name)
	metric = append(metric, ':')
	metric = append(metric, value...)
	metric = append(metric, kind...)
	metric = append(metric, s.suffix...)
	_, _ = s.out.Write(metric) // A lost metric must not fail a request.
	*buffer = metric
	s.buffers.Put(buffer)
}

// appendName appends name without the characters that StatsD reads as separators.
func appendName(dst []byte, name string) []byte {
	for _, c := range []byte(name) {
		if c == ':' || c == '|' || c == '@' || c == '\n' {
			c = '_'
		}
		dst = append(dst, c)
	}
	return dst
}
