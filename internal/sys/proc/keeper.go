package proc

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

// keeperFlag is the only argument of the keeper, which is this same program.
const keeperFlag = "-keeper"

// A notice tells the keeper of a folder, or of the latest state of a family.
type notice struct {
	Folder     []byte // not a string, as JSON would change a name that is not UTF-8
	Unless     string // a pattern of files that keep the folder
	Family     string
	Since, Pid int
	Over       bool
}

// A keeper is our end of the pipe to the keeper process. The system closes that
// however we end, and the keeper then clears away all that it was told of.
type keeper struct {
	mutex   sync.Mutex
	process *exec.Cmd // nil until there is something to keep
	pipe    io.WriteCloser
}

type keeperKey struct{}

// WithKeeper returns a context whose families and scratch folders last until
// release is called, or until this process ends, even by SIGKILL. It costs nothing
// until there is one. The program's main must begin with [ServeAsKeeper].
func WithKeeper(ctx context.Context) (_ context.Context, release func()) {
	k := new(keeper)
	return context.WithValue(ctx, keeperKey{}, k), k.release
}

// keeperOf may return nil, which takes notices and does nothing.
func keeperOf(ctx context.Context) *keeper {
	k, _ := ctx.Value(keeperKey{}).(*keeper)
	return k
}

// tell ignores errors: a job cleans up after itself, and works without a keeper.
func (k *keeper) tell(n notice) {
	if k == nil {
		return
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.process != nil || k.start() == nil {
		_ = json.NewEncoder(k.pipe).Encode(n)
	}
}

func (k *keeper) start() (err error) {
	// Under this name it is also spared by "killall -9 hotpath".
	self := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return err
		}
	}
	cmd := exec.Command(self, keeperFlag)
	cmd.SysProcAttr = detached()
	if k.pipe, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	k.process = cmd
	return nil
}

func (k *keeper) release() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.process != nil {
		k.pipe.Close()
		_ = k.process.Wait()
		k.process = nil
	}
}

// ServeAsKeeper does the keeper's work and exits, if this process was started as one.
func ServeAsKeeper() {
	if len(os.Args) != 2 || os.Args[1] != keeperFlag {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // a supervisor may send these to every process
	var folders []notice
	families := map[string]*Family{}
	for notices := json.NewDecoder(os.Stdin); ; {
		var n notice
		if notices.Decode(&n) != nil {
			break
		}
		switch {
		case n.Folder != nil:
			folders = append(folders, n)
		case n.Over:
			delete(families, n.Family)
		default:
			families[n.Family] = &Family{id: n.Family, since: n.Since, pid: n.Pid}
		}
	}
	for _, f := range families { // first, as they write into the folders
		f.kill()
	}
	for _, n := range folders {
		if kept, _ := fs.Glob(os.DirFS(string(n.Folder)), n.Unless); len(kept) == 0 {
			removeSoon(string(n.Folder))
		}
	}
	os.Exit(0)
}
