package main

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	logBatchSize     = 32 << 10
	logFlushInterval = time.Second
	logTimeLayout    = "2006/01/02 15:04:05 "
)

// logger writes whole lines in batches. A line waits at most logFlushInterval,
// and Close writes the rest: only a crash or SIGKILL loses any.
type logger struct {
	level      slog.Level
	stop, done chan struct{}

	mu      sync.Mutex
	out     io.Writer
	pending []byte
	second  int64  // of the last line
	stamp   []byte // that second, formatted
	err     error  // from the first write that failed
}

func newLogger(out io.Writer, level slog.Level) *logger {
	l := &logger{level: level, out: out, stop: make(chan struct{}), done: make(chan struct{})}
	go l.flushUntilStopped()
	return l
}

// Request logs, at the info level, a request that arrived at the given time.
func (l *logger) Request(at time.Time, r *http.Request) {
	if l.level > slog.LevelInfo {
		return
	}
	// The line is built on the stack, and before the lock is taken.
	line := make([]byte, 0, 512)
	line = appendQuoted(append(line, "request url="...), r.RequestURI)
	line = append(append(line, " addr="...), r.RemoteAddr...)
	line = appendQuoted(append(line, " agent="...), r.UserAgent())
	l.add(at, line)
}

// Reply logs the outcome of a request at the debug level. That level is
// normally off, so fmt is fast enough.
func (l *logger) Reply(r *http.Request, status int, elapsed time.Duration) {
	if l.level > slog.LevelDebug {
		return
	}
	l.add(time.Now(), fmt.Appendf(nil, "reply url=%q status=%d elapsed=%s", r.RequestURI, status, elapsed))
}

// appendQuoted is strconv.AppendQuote, with a shortcut for text that needs no escapes.
func appendQuoted(dst []byte, text string) []byte {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return strconv.AppendQuote(dst, text)
		}
	}
	dst = append(dst, '"')
	dst = append(dst, text...)
	return append(dst, '"')
}

func (l *logger) add(at time.Time, line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if at.Unix() != l.second {
		l.second, l.stamp = at.Unix(), at.AppendFormat(l.stamp[:0], logTimeLayout)
	}
	l.pending = append(l.pending, l.stamp...)
	l.pending = append(l.pending, line...)
	l.pending = append(l.pending, '\n')
	if len(l.pending) >= logBatchSize {
		l.flushLocked()
	}
}

func (l *logger) flushUntilStopped() {
	defer close(l.done)
	ticker := time.NewTicker(logFlushInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.mu.Lock()
			l.flushLocked()
			l.mu.Unlock()
		case <-l.stop:
			return
		}
	}
}

func (l *logger) flushLocked() {
	if len(l.pending) == 0 {
		return
	}
	if _, err := l.out.Write(l.pending); err != nil && l.err == nil {
		l.err = fmt.Errorf("writing the log: %w", err)
	}
	l.pending = l.pending[:0]
}

// Close writes the lines that are waiting, and reports whether any were ever lost.
func (l *logger) Close() error {
	close(l.stop)
	<-l.done
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flushLocked()
	return l.err
}
