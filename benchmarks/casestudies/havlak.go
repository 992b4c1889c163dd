package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"example.com/hotpath/internal/sys/usage"
)

func measureHavlak(ctx context.Context, l *lab) error {
	programs, err := l.build(ctx, "havlak", "build")
	if err != nil {
		return err
	}
	passes := "-passes=" + strconv.Itoa(l.passes)
	usages, err := takeTurns(l.rounds,
		func(command []string) (usage.Usage, error) { return runHavlak(ctx, command) },
		[]string{programs.slow, passes},
		[]string{programs.fast, passes},
		[]string{programs.fast, passes, "-reuse=false"})
	if err != nil {
		return err
	}

	slow, fast := usages[0], usages[1:]
	for i, variant := range []string{"", ", -reuse=false"} {
		cpu := medians(slow, fast[i], func(u usage.Usage) float64 { return float64(u.CPU) })
		peak := medians(slow, fast[i], func(u usage.Usage) float64 { return float64(u.PeakBytes) })
		l.rows = append(l.rows,
			row{"havlak", "CPU time" + variant, nanoseconds, cpu, gainOf(30)},
			row{"havlak", "peak memory" + variant, bytes, peak, gainOf(6)})
	}
	return nil
}

func runHavlak(ctx context.Context, command []string) (usage.Usage, error) {
	var output strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &output, &output
	usage, err := usage.Run(cmd)
	if err != nil {
		return usage, fmt.Errorf("%s: %w\n%s", cmd, err, &output)
	}
	if !strings.HasPrefix(output.String(), "76000 loops") {
		return usage, fmt.Errorf("%s gave a wrong answer: %q", cmd, &output)
	}
	return usage, nil
}
