package load

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

// cpuQuota returns how many processors Linux's control groups allow this process,
// or infinity. GOMAXPROCS does not tell, as it rounds the quota up, and to 2 at least.
func cpuQuota(root fs.FS) float64 {
	read := func(dir, name string) string {
		content, _ := fs.ReadFile(root, path.Join(dir, name)) // no file, no quota
		return string(content)
	}
	least := math.Inf(1)
	for line := range strings.Lines(read("proc/self", "cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		controllers := fields[1] // none in version 2
		if controllers != "" && !slices.Contains(strings.Split(controllers, ","), "cpu") {
			continue
		}
		// A parent's quota binds too, and a container has its own group at the top.
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", controllers, group)
			var quota, period float64
			_, err := fmt.Sscan(read(dir, "cpu.max")+read(dir, "cpu.cfs_quota_us")+read(dir, "cpu.cfs_period_us"), &quota, &period)
			if err == nil && quota > 0 && period > 0 {
				least = min(least, quota/period)
			}
			if group == "/" {
				break
			}
		}
	}
	return least
}
