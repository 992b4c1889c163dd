// Fast is a service that pads strings on the left:
//
//	GET /v1/leftpad/?str=test&len=10&chr=*   →   {"str":"******test"}
//
// It logs each request on standard output, and counts and times it in StatsD.
// See ../slow for the same service before profiling.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"

	"example.com/hotpath/examples/internal/service"
)

const defaultSampleRate = 0.5

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "leftpad:", err)
		os.Exit(1)
	}
}

func run() error {
	addr := service.AddrFlag()
	statsdAddr := flag.String("statsd", "127.0.0.1:8125", "UDP `address` of StatsD")
	namespace := flag.String("namespace", "leftpad", "`prefix` of every metric's name")
	sampleRate := flag.Float64("sample-rate", defaultSampleRate, "`share` of the metrics to send, from 0 to 1")
	var level slog.Level
	flag.TextVar(&level, "log-level", slog.LevelInfo, "`level` to log: debug (requests and replies), info (requests) or warn (neither)")
	flag.Parse()
	if valid := *sampleRate >= 0 && *sampleRate <= 1; !valid {
		return fmt.Errorf("-sample-rate is %v, and must be from 0 to 1", *sampleRate)
	}

	conn, err := net.Dial("udp", *statsdAddr)
	if err != nil {
		return fmt.Errorf("-statsd: %w", err)
	}
	packets := newSender(conn)
	defer packets.Close()

	log := newLogger(os.Stdout, level)
	err = service.Serve(*addr, "GET /v1/leftpad/{$}", &handler{
		log:   log,
		stats: newStatsd(packets, *namespace, *sampleRate),
	})
	return errors.Join(err, log.Close())
}
