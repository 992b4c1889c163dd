package ab

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/usage"
)

// A Command is the Workload that runs each variant's Line, with no input and its output dropped.
type Command struct {
	WarmUp int
	Runs   int // 0 goes on until the wall times are settled, or the budget is spent
}

const wallUnit, peakUnit = "wall-sec", "peak-bytes"

// A commandSchedule has one trial, and makes each round a block, as no two runs share a process.
type commandSchedule struct {
	*comparison
	Command
	trial       *Trial
	leftRunning map[string]bool // the lines that have left a process behind
}

func (w Command) start(ctx context.Context, c *comparison) (schedule, error) {
	const fewest = 5
	s := &commandSchedule{c, w, new(Trial), map[string]bool{}}
	for _, v := range c.variants {
		s.trial.sides = append(s.trial.sides, &side{Variant: v})
	}
	c.Trials, c.deadline, c.beforeBudget = []*Trial{s.trial}, time.Now().Add(c.Budget), cmp.Or(w.Runs, fewest)
	_, err := s.trial.runRounds(w.WarmUp, 0, s.runner(ctx, "warming up "))
	return s, err
}

func (s *commandSchedule) next(rounds int) []*Trial {
	const usual, most = 10, 1000
	if rounds >= cmp.Or(s.Runs, most) {
		return nil
	}
	if s.Runs > 0 || rounds < usual || rounds%(1+rounds/usual) != 0 { // a look must not take longer than the runs
		return s.Trials
	}
	if slices.ContainsFunc(s.judge(), func(row compare.Row) bool { return row.Unit.Name == wallUnit && !row.IsSettled(s.Threshold) }) {
		return s.Trials
	}
	return nil
}

func (s *commandSchedule) judge() []compare.Row {
	s.trial.judge(compare.Standard{Rows: len(s.trial.units) * max(1, len(s.variants)-1), OneLook: s.Runs > 0})
	return s.trial.Rows
}

func (s *commandSchedule) runBlock(ctx context.Context, t *Trial) error {
	runs, err := t.runRounds(1, 0, s.runner(ctx, fmt.Sprintf("run %d of ", t.blocks()+1)))
	if err == nil {
		t.add(runs)
	}
	return err
}

// runner returns what runs a side once. It ends what the command leaves running, which would disturb the next run.
func (s *commandSchedule) runner(ctx context.Context, activity string) func(int) (capture.Timing, error) {
	return func(i int) (t capture.Timing, err error) {
		line := s.variants[i].Line
		s.reporter.Doing(activity + line)
		// A file, as a pipe would make us run beside the command, and wait for what it leaves behind.
		stderr, err := os.CreateTemp(s.variants[i].scratch, "")
		if err != nil {
			return t, err
		}
		defer os.Remove(stderr.Name())
		defer stderr.Close()

		var used usage.Usage
		cmd := command(ctx, line)
		cmd.Stderr = stderr
		start := time.Now()
		if err = cmd.Start(); err == nil {
			used, err = usage.Wait(cmd.Cmd, start)
		}
		if cmd.End() {
			s.leftRunning[line] = true
		}
		if err != nil {
			err = fmt.Errorf(`%q failed (%w); if that is expected, end it with "|| true"%s`, line, err, lastLines(stderr))
		}
		t.NsPerOp, t.Metrics = float64(used.Wall), []capture.Metric{
			{Unit: wallUnit, Value: used.Wall.Seconds()}, {Unit: "user-sec", Value: used.User.Seconds()},
			{Unit: "system-sec", Value: used.System.Seconds()}, {Unit: peakUnit, Value: float64(used.PeakBytes)},
		}
		return t, cmp.Or(ctx.Err(), err)
	}
}

func (s *commandSchedule) report() error {
	s.OfCommands = true
	floor := float64(usage.InheritedPeak())
	for _, row := range s.judge() {
		if row.Unit.Name == peakUnit {
			row = boundedBy(row, floor)
		}
		s.Add(row)
	}
	s.setNoiseFloor(s.trial.sides[:1])
	for _, v := range s.variants {
		if s.leftRunning[v.Line] {
			s.Warn("left-running", `%q left processes running, which were ended and not timed; `+
				`to time them, end it with "wait", and to keep a server, start that beforehand`, v.Line)
		}
	}
	return nil
}

// boundedBy marks a peak that may be ours and not the command's.
func boundedBy(row compare.Row, floor float64) compare.Row {
	const slack = 1.05 // the kernel's counts lag
	row.Old.AtMost, row.New.AtMost = row.Old.Median <= slack*floor, row.New.Median <= slack*floor
	if row.Old.AtMost {
		row.High = math.Inf(1)
	}
	if row.New.AtMost {
		row.Low = 0
	}
	if row.Low <= 1 && row.High >= 1 && (row.Old.AtMost || row.New.AtMost) {
		row.Verdict = compare.Unsure
	}
	return row
}

// command leaves out the shell where it has nothing to do, as its time would count.
func command(ctx context.Context, line string) *proc.Cmd {
	words := strings.Fields(line)
	if len(words) > 0 && !strings.ContainsAny(line, "|&;<>()$`\\\"'*?[]{}#~%!^\n") && !strings.Contains(words[0], "=") {
		if _, err := exec.LookPath(words[0]); err == nil {
			return proc.Command(ctx, words[0], words[1:]...)
		}
	}
	return proc.Shell(ctx, line)
}

// lastLines returns the end of a file, after a line break if there is anything.
func lastLines(file *os.File) string {
	const mostBytes, mostLines = 2048, 5
	size, _ := file.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-mostBytes), mostBytes))
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	return strings.TrimRight("\n"+strings.Join(lines[max(0, len(lines)-mostLines):], "\n"), "\n")
}
