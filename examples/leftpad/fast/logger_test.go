package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestLogLevels(t *testing.T) {
	const (
		request = `2000/01/01 00:00:00 request url="/?len=x" addr=here agent="\x1b[2J"` + "\n"
		reply   = `2000/01/01 00:00:00 reply url="/?len=x" status=400 elapsed=0s` + "\n"
	)
	r := httptest.NewRequest(http.MethodGet, "/?len=x", nil)
	r.RemoteAddr = "here"
	r.Header.Set("User-Agent", "\x1b[2J")
	for level, want := range map[slog.Level]string{slog.LevelDebug: request + reply, slog.LevelInfo: request, slog.LevelWarn: ""} {
		synctest.Test(t, func(t *testing.T) {
			var logged strings.Builder
			log := newLogger(&logged, level)
			h := &handler{log: log, stats: newStatsd(io.Discard, "", 1)}
			h.ServeHTTP(httptest.NewRecorder(), r)
			if err := log.Close(); err != nil {
				t.Fatal(err)
			}
			want := strings.ReplaceAll(want, "2000/01/01 00:00:00 ", time.Now().Format(logTimeLayout)) // in the local zone
			if logged.String() != want {
				t.Errorf("level %v logged %q, want %q", level, logged.String(), want)
			}
		})
	}
}

func TestLoggerFlushesWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log := newLogger(writer, slog.LevelInfo)
		defer log.Close()
		start := time.Now()
		log.add(start, []byte("line"))
		if _, err := io.ReadFull(reader, make([]byte, len(logTimeLayout+"line\n"))); err != nil {
			t.Fatal(err)
		}
		if waited := time.Since(start); waited != logFlushInterval {
			t.Errorf("the line came after %v on the fake clock", waited)
		}
	})
}

func TestLoggerKeepsConcurrentLinesWhole(t *testing.T) {
	const writers, lines = 8, 2000
	var logged strings.Builder
	log := newLogger(&logged, slog.LevelInfo)
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for range lines {
				log.add(time.Date(2001, 2, 3, 4, 5, writer, 0, time.UTC), fmt.Append(nil, "from ", writer))
			}
		})
	}
	group.Wait()
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	for writer := range writers {
		line := fmt.Sprintf("2001/02/03 04:05:%02d from %[1]d\n", writer)
		if n := strings.Count(logged.String(), line); n != lines {
			t.Errorf("got %q %d times, want %d", line, n, lines)
		}
	}
}

func TestLoggerReportsLostLines(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	log := newLogger(writer, slog.LevelInfo)
	log.add(time.Now(), []byte("line"))
	if err := log.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Close returned %v", err)
	}
}

func TestAppendQuotedAgreesWithStrconv(t *testing.T) {
	for c := range 256 {
		text := string([]byte{'a', byte(c), 'z'})
		if got, want := string(appendQuoted(nil, text)), strconv.Quote(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
