package heap

import (
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
)

// room returns how much more memory hotpath can take, by the machine and by its control groups.
// To take more could get the process under study killed, as it is the larger one.
func room(root fs.FS) uint64 {
	// number returns the one that follows a word at the start of a line of a file.
	number := func(file, word string) (uint64, bool) {
		text, _ := fs.ReadFile(root, file)
		_, rest, _ := strings.Cut("\n"+string(text), "\n"+word)
		rest, _, _ = strings.Cut(rest, "\n")
		n, err := strconv.ParseUint(strings.Trim(rest, " kB"), 10, 64)
		return n, err == nil
	}
	free := uint64(math.MaxUint64)
	if kB, known := number("proc/meminfo", "MemAvailable:"); known {
		free = kB << 10
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		mount, limitFile, usedFile, cacheWord := "sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "
		group, isV2 := strings.CutPrefix(strings.TrimSpace(line), "0::")
		if !isV2 {
			if _, group, _ = strings.Cut(group, ":memory:"); group == "" {
				continue
			}
			mount, limitFile, usedFile = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes"
			cacheWord = "total_" + cacheWord
		}
		for dir := path.Join(mount, group); strings.HasPrefix(dir, mount); dir = path.Dir(dir) {
			if limit, limited := number(path.Join(dir, limitFile), ""); limited {
				used, _ := number(path.Join(dir, usedFile), "")
				cache, _ := number(path.Join(dir, "memory.stat"), cacheWord)
				free = min(free, limit-min(limit, used-min(used, cache)))
			}
		}
	}
	return free
}
