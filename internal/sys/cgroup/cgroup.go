// Package cgroup reads the limits that Linux's control groups put on this process.
// Each function takes the root of the file system. Elsewhere it finds no limit.
package cgroup

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A group is the folder of one that this process is in.
type group struct {
	root fs.FS
	dir  string
}

// groups returns those of a controller, in either version. A parent's limit
// binds too, and a container has its own group at the top.
func groups(root fs.FS, controller string) (list []group) {
	for line := range strings.Lines(group{root, "proc/self"}.read("cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		controllers := fields[1] // none in version 2
		if controllers != "" && !slices.Contains(strings.Split(controllers, ","), controller) {
			continue
		}
		mount := path.Join("sys/fs/cgroup", controllers)
		for dir := path.Join(mount, path.Clean("/"+fields[2])); strings.HasPrefix(dir, mount); dir = path.Dir(dir) {
			list = append(list, group{root, dir})
		}
	}
	return list
}

// read joins those of the files that exist. The two versions have other names for them.
func (g group) read(names ...string) (text string) {
	for _, name := range names {
		content, _ := fs.ReadFile(g.root, path.Join(g.dir, name))
		text += string(content)
	}
	return text
}

// numberAfter returns the one that follows a word at the start of a line.
func numberAfter(word, text string) (int64, bool) {
	_, rest, _ := strings.Cut("\n"+text, "\n"+word)
	rest, _, _ = strings.Cut(rest, "\n")
	n, err := strconv.ParseInt(strings.Trim(rest, " kB"), 10, 64)
	return n, err == nil
}

// CPUQuota returns how many processors this process may use, or infinity.
// GOMAXPROCS does not tell, as it rounds the quota up, and to 2 at least.
func CPUQuota(root fs.FS) float64 {
	least := math.Inf(1)
	for _, g := range groups(root, "cpu") {
		var quota, period float64
		_, err := fmt.Sscan(g.read("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"), &quota, &period)
		if err == nil && quota > 0 && period > 0 {
			least = min(least, quota/period)
		}
	}
	return least
}

func (g group) memoryLimit() (bytes int64, isLimited bool) {
	const none = 1 << 62 // version 1 has no word for it
	bytes, isLimited = numberAfter("", g.read("memory.max", "memory.limit_in_bytes"))
	return bytes, isLimited && bytes < none
}

// MemoryLimit returns the least of the limits on memory, or 0.
func MemoryLimit(root fs.FS) (least int64) {
	for _, g := range groups(root, "memory") {
		if limit, isLimited := g.memoryLimit(); isLimited && (least == 0 || limit < least) {
			least = limit
		}
	}
	return least
}

// FreeMemory returns how much more memory this process can take, by the machine and by its groups.
func FreeMemory(root fs.FS) int64 {
	free := int64(math.MaxInt64)
	if kB, known := numberAfter("MemAvailable:", group{root, "proc"}.read("meminfo")); known {
		free = kB << 10
	}
	for _, g := range groups(root, "memory") {
		limit, isLimited := g.memoryLimit()
		if !isLimited {
			continue
		}
		used, _ := numberAfter("", g.read("memory.current", "memory.usage_in_bytes"))
		cache, isVersion1 := numberAfter("total_inactive_file ", g.read("memory.stat"))
		if !isVersion1 {
			cache, _ = numberAfter("inactive_file ", g.read("memory.stat"))
		}
		free = min(free, max(0, limit-max(0, used-cache)))
	}
	return free
}
