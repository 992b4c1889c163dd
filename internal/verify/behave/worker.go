package behave

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A worker is a process that runs cases.
type worker struct {
	side    *side
	cmd     *proc.Cmd
	cancel  func()
	wait    func() error
	pipes   []*os.File
	batches *os.File
	answers *bufio.Reader
	stderr  head
	started wire.Outcome
}

func (s *side) startWorker(ctx context.Context) (*worker, error) {
	var started wire.Outcome
	w, err := s.start(ctx, s.setup, &started)
	if err == nil {
		w.started = started
	}
	return w, err
}

// start returns once the process has sent its first message.
func (s *side) start(ctx context.Context, setup wire.Setup, first wire.Message) (*worker, error) {
	w := &worker{side: s}
	ctx, w.cancel = context.WithCancel(ctx)
	w.cmd = s.listed.TestCommand(ctx, s.toolchain, s.binary)
	w.cmd.Stderr = &w.stderr
	w.cmd.Env = append(w.cmd.Env, "GORACE=halt_on_error=1")
	setup.Scratch = s.dir
	err := s.instruct(w.cmd, setup)
	if err == nil {
		err = w.connect(s.isChildless)
	}
	if err == nil && wire.Read(w.answers, first) != nil {
		w.stop()
		err = fmt.Errorf("the package's tests do not start: %s", w.stderr.cause())
	}
	if err != nil {
		w.stop()
		return nil, err
	}
	return w, nil
}

// connect starts the process with pipes of its own, as the package may print while it is initialised.
func (w *worker) connect(isChildless bool) error {
	theirIn, out, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirIn.Close()
	in, theirOut, err := os.Pipe()
	w.pipes = []*os.File{in, out}
	if err != nil {
		return err
	}
	defer theirOut.Close()
	w.batches, w.answers = out, bufio.NewReaderSize(in, 32<<10)
	first, err1 := w.cmd.Inherit(theirIn)
	second, err2 := w.cmd.Inherit(theirOut)
	w.cmd.Env = append(w.cmd.Env, fmt.Sprintf("%s=%d %d", wire.PipesVariable, first, second))
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if !isChildless {
		w.wait = w.cmd.Wait
		return w.cmd.Start()
	}
	w.wait, w.cmd.Cancel = w.cmd.Cmd.Wait, func() error { return w.cmd.Process.Kill() }
	return w.cmd.Cmd.Start()
}

const crashes = "ends the process: "

// run returns an outcome for each case, up to one of which the process died.
func (w *worker) run(batch wire.Batch) []wire.Outcome {
	return w.runEncoded(w.side.encode(batch), len(batch.Cases))
}

func (s *side) encode(batch wire.Batch) []byte {
	batch.Types = s.model.Undeclared(batch.Cases)
	return wire.Encode(&batch)
}

func (w *worker) runEncoded(batch []byte, cases int) (outcomes []wire.Outcome) {
	_, err := w.batches.Write(batch)
	for range cases {
		var outcome wire.Outcome
		if err != nil || wire.Read(w.answers, &outcome) != nil {
			w.stop()
			outcome.Died = crashes + w.stderr.cause()
		}
		outcomes = append(outcomes, outcome)
		if outcome.Died != "" {
			break
		}
	}
	return outcomes
}

func (w *worker) stop() {
	if w == nil {
		return
	}
	w.cancel()
	if w.cmd.Process != nil && w.cmd.ProcessState == nil {
		_ = w.wait() // it was killed
	}
	for _, pipe := range w.pipes {
		pipe.Close()
	}
}

// runAlone runs a batch in a process of its own.
func (s *side) runAlone(ctx context.Context, batch wire.Batch) ([]wire.Outcome, error) {
	w, err := s.startWorker(ctx)
	if err != nil {
		return nil, err
	}
	defer w.stop()
	return w.run(batch), ctx.Err()
}

// A head keeps what a process has to say of its death: the text from the first line that tells of one.
type head struct {
	mutex sync.Mutex
	text  []byte
}

const raceReport = "WARNING: DATA RACE"

func (h *head) Write(p []byte) (int, error) {
	const most = 8 << 10
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.text) > most && deathLine(h.text) == "" {
		h.text = h.text[:copy(h.text, h.text[len(h.text)-100:])]
	}
	if len(h.text) <= most {
		h.text = append(h.text, p...)
	}
	return len(p), nil
}

func deathLine(text []byte) string {
	for line := range strings.Lines(string(text)) {
		for _, start := range []string{"panic: ", "fatal error: ", raceReport, "hotpath's harness: "} {
			if strings.HasPrefix(line, start) {
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}

func (h *head) cause() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if line := deathLine(h.text); line != "" {
		return line
	}
	return "it exits"
}

// A pair is a worker for each side. They run the same cases, so that the state of their packages stays in step.
type pair struct {
	sides   [2]*side
	workers [2]*worker
}

// The sides, as indexes.
const (
	before = iota
	after
)

// run returns the outcomes up to the first case of which either side died. The pair then starts afresh.
func (p *pair) run(ctx context.Context, batch wire.Batch) (outcomes [2][]wire.Outcome, err error) {
	encoded := p.sides[before].encode(batch)
	err = onBoth(func(i int) (err error) {
		if p.workers[i] == nil {
			if p.workers[i], err = p.sides[i].startWorker(ctx); err != nil {
				return err
			}
		}
		outcomes[i] = p.workers[i].runEncoded(encoded, len(batch.Cases))
		return ctx.Err()
	})
	if err != nil {
		return [2][]wire.Outcome{}, err
	}
	n := min(len(outcomes[before]), len(outcomes[after]))
	if outcomes[before][n-1].Died != "" || outcomes[after][n-1].Died != "" {
		p.stop()
	}
	return [2][]wire.Outcome{outcomes[before][:n], outcomes[after][:n]}, nil
}

func (p *pair) stop() {
	p.workers[before].stop()
	p.workers[after].stop()
	p.workers = [2]*worker{}
}

// onBoth runs a function for both sides at once, and returns the first error.
func onBoth(f func(side int) error) error {
	first := make(chan error)
	go func() { first <- f(before) }()
	second := f(after)
	if err := <-first; err != nil {
		return err
	}
	return second
}
