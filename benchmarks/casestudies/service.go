package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// startTimeout bounds the wait for a service to listen.
const startTimeout = 30 * time.Second

// service is a study that answers HTTP requests.
type service struct {
	name       string
	target     string // the path and query to request
	statsd     bool   // whether it needs somewhere to send metrics
	benchmarks []benchmark
}

func (s service) study() study {
	return study{s.name, s.measure}
}

func (s service) measure(ctx context.Context, l *lab) error {
	tests, err := l.build(ctx, s.name, "test", "-c")
	if err != nil {
		return err
	}
	programs, err := l.build(ctx, s.name, "build")
	if err != nil {
		return err
	}
	for _, b := range s.benchmarks {
		if err := b.measure(ctx, l, s.name, tests); err != nil {
			return err
		}
	}
	rates, err := takeTurns(l.rounds,
		func(program string) (float64, error) { return s.requestRate(ctx, l, program) },
		programs.slow, programs.fast)
	if err != nil {
		return err
	}
	rate := medians(rates[0], rates[1], func(rate float64) float64 { return rate })
	l.rows = append(l.rows, row{s.name, "requests a second", perSecond, rate, nil})
	return nil
}

// requestRate starts program on loopback, loads it, and ends it.
func (s service) requestRate(ctx context.Context, l *lab, program string) (float64, error) {
	args := []string{"-addr", "127.0.0.1:0"}
	if s.statsd {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		defer socket.Close()
		args = append(args, "-statsd", socket.LocalAddr().String())
	}
	log, err := os.Create(filepath.Join(l.dir, "service.log"))
	if err != nil {
		return 0, err
	}
	defer log.Close()

	ctx, kill := context.WithTimeout(ctx, startTimeout+l.loadTime+replyTimeout)
	defer kill()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout = log
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer func() {
		kill()
		_ = cmd.Wait() // It can only report the kill.
	}()

	line, _ := bufio.NewReader(stderr).ReadString('\n')
	addr, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on http://")
	if !ok {
		return 0, fmt.Errorf("%s did not start: %q", cmd, line)
	}
	return load(addr, s.target, l.connections, l.loadTime)
}
