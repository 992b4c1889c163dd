package main

import (
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/leftpad/internal/padtest"
)

func TestLeftPad(t *testing.T) {
	padtest.Pad(t, leftPad)
}

func TestHandler(t *testing.T) {
	log := newLogger(io.Discard, slog.LevelInfo)
	defer log.Close()
	padtest.Handler(t, &handler{log: log, stats: newStatsd(io.Discard, "", 1)})
}

func TestStatsD(t *testing.T) {
	padtest.StatsD(t, func(out io.Writer, namespace string, sampleRate float64) padtest.Client {
		return newStatsd(out, namespace, sampleRate)
	})
}

func TestSender(t *testing.T) {
	padtest.Sender(t, func(conn net.Conn) io.WriteCloser { return newSender(conn) })
}

func TestPaddingAllocatesOnce(t *testing.T) {
	for _, fill := range "*世🙂" {
		if n := testing.AllocsPerRun(100, func() { leftPad("test", 50, fill) }); n > 1 {
			t.Errorf("padding with %c allocates %v times", fill, n)
		}
	}
}

// Under the race detector a pool drops a quarter of what it is given. That is
// half an allocation a metric, and AllocsPerRun rounds down.
func TestSendingAMetricDoesNotAllocate(t *testing.T) {
	packets := newSender(servicetest.DialUDP(t, servicetest.ListenUDP(t)))
	defer packets.Close()
	stats := newStatsd(packets, "leftpad", 1)
	if n := testing.AllocsPerRun(2000, func() { stats.Count("a:b", 1000) }); n > 0 {
		t.Errorf("Count allocates %v times", n)
	}
	if n := testing.AllocsPerRun(2000, func() { stats.Timing("a:b", 1234*time.Microsecond) }); n > 0 {
		t.Errorf("Timing allocates %v times", n)
	}
}
