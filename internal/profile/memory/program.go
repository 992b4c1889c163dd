package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/symbol"
)

// A Mapping is a range of the addresses of a process.
type Mapping struct {
	profile.Mapping
	Mode string // as in "rw-p"
}

// Mappings returns those of the process, in order.
func (p *Process) Mappings() (mappings []Mapping, err error) {
	text, err := p.dir.ReadFile("maps")
	for line := range strings.Lines(string(text)) {
		var m Mapping
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &m.Start, &m.Limit, &m.Mode, &m.Offset); err != nil {
			return nil, err
		}
		if fields := strings.SplitN(line, " ", 6); len(fields) == 6 {
			m.File = strings.TrimSpace(fields[5])
		}
		mappings = append(mappings, m)
	}
	return mappings, err
}

// Threads returns the ids of the threads that the process has now. One that has ended has none.
func (p *Process) Threads() (ids []int) {
	entries, _ := fs.ReadDir(p.dir.FS(), "task")
	for _, entry := range entries {
		id, _ := strconv.Atoi(entry.Name())
		ids = append(ids, id)
	}
	return ids
}

// A Program is the Go program that a process runs. Close it.
type Program struct {
	*symbol.Binary
	Funcs *symbol.FuncTable
	Code  profile.Mapping
	Bias  uint64 // by how much the addresses in the process exceed those in the file
	// Path opens the binary, also if it is in a container or has been replaced.
	Path string
	file fs.FileInfo
}

// Program opens the binary of the process.
func (p *Process) Program() (*Program, error) {
	name, err := p.dir.Readlink("exe")
	if err != nil {
		return nil, fmt.Errorf("-pid %d runs no program; give the id of a running Go process", p.pid)
	}
	g := &Program{Path: fmt.Sprintf("/proc/%d/exe", p.pid)}
	if g.file, err = os.Stat(g.Path); err != nil {
		return nil, err
	}
	if g.Binary, err = symbol.Open(g.Path); err != nil {
		return nil, err
	}
	mappings, err := p.Mappings()
	if err == nil {
		g.Funcs, err = g.FuncTable()
	}
	if errors.Is(err, symbol.ErrNotGo) {
		err = fmt.Errorf("%w; give the id of the Go process itself", err)
	}
	for _, m := range mappings {
		if err == nil && m.File == name && strings.Contains(m.Mode, "x") {
			g.Code, g.Bias = m.Mapping, g.Binary.Bias(&m.Mapping)
			g.Code.File = strings.TrimSuffix(name, " (deleted)")
			return g, nil
		}
	}
	g.Close()
	if err == nil {
		err = errors.New("it has not loaded its code; try again")
	}
	return nil, fmt.Errorf("-pid %d runs %s: %w", p.pid, name, err)
}

// IsRunning reports whether the process has neither ended nor gone on to another program.
func (g *Program) IsRunning() bool {
	now, err := os.Stat(g.Path)
	return err == nil && os.SameFile(now, g.file)
}

// State returns the letter that ps has for a process, such as T if it is stopped and Z if it has ended.
func State(pid int) byte {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if name := bytes.LastIndexByte(stat, ')'); 0 <= name && name+2 < len(stat) {
		return stat[name+2]
	}
	return 'Z'
}
