package probe

import (
	"io"
	"os"
)

// A process has one CPU profiler. These wrap the program's own calls of
// pprof.StartCPUProfile and StopCPUProfile, so that both sides get its samples.

func lendCPU(theirStart func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error { return startShared(theirStart, w) }
}

//go:noinline
func startShared(theirStart func(io.Writer) error, w io.Writer) error {
	state.Lock()
	defer state.Unlock()
	if streamer != nil && streamer.share(w) {
		return nil
	}
	if !state.running || state.lent || streamer != nil {
		return theirStart(w)
	}
	stopCPU()
	file, _ := os.Create(nextStretch())
	err := theirStart(&tee{ours: file, theirs: w})
	if err == nil {
		state.cpuFile, state.lent = file, true
	}
	return err
}

func reclaimCPU(theirStop func()) func() {
	return func() { stopShared(theirStop) }
}

//go:noinline
func stopShared(theirStop func()) {
	state.Lock()
	defer state.Unlock()
	if streamer != nil && streamer.share(nil) {
		return
	}
	if !state.running || streamer != nil {
		theirStop()
	} else if state.lent {
		stopCPU()
		startCPU()
	}
}

// A tee goes on writing our copy if the program has closed its file.
type tee struct {
	ours   *os.File
	theirs io.Writer
}

func (t *tee) Write(p []byte) (int, error) {
	_, _ = t.theirs.Write(p)
	return t.ours.Write(p)
}
