package cgroup

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestCPUQuota(t *testing.T) {
	for want, files := range map[float64]map[string]string{
		0.5:  {"cgroup": "0::/", "cpu.max": "50000 100000"},
		1.25: {"cgroup": "0::/pod/app", "pod/app/cpu.max": "max 100000", "pod/cpu.max": "125000 100000", "cpu.max": "400000 100000"},
		1.5: {
			"cgroup":                       "4:cpuset:/x\n3:cpu,cpuacct:/docker/1\n0::/",
			"cpu,cpuacct/cpu.cfs_quota_us": "150000", "cpu,cpuacct/cpu.cfs_period_us": "100000",
		},
		math.Inf(1): {"cgroup": "1:cpu:/", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(files["cgroup"] + "\n")}}
		for name, content := range files {
			root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(content + "\n")}
		}
		if got := CPUQuota(root); got != want {
			t.Errorf("%v gives %v", files, got)
		}
	}
}

func TestFreeMemoryIsTheLeastOfMachineAndGroups(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no limit": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, 8 << 20},
		"a parent's limit, less its cache": {map[string]string{
			"proc/self/cgroup": "0::/pod/app\n", "sys/fs/cgroup/pod/app/memory.max": "max\n",
			"sys/fs/cgroup/pod/memory.max": "1000\n", "sys/fs/cgroup/pod/memory.current": "900\n",
			"sys/fs/cgroup/pod/memory.stat": "active_file 7\ninactive_file 50\n",
		}, 150},
		"version 1, in a container, over its limit": {map[string]string{
			"proc/self/cgroup":                           "3:cpu:/x\n2:memory:/docker/1\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "1001\n",
		}, 0},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal: 99999 kB\nMemAvailable:    8192 kB\n")}}
		for file, text := range test.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := FreeMemory(root); got != test.want {
			t.Errorf("%s: room is %d, want %d", name, got, test.want)
		}
	}
}

func TestMemoryLimitIsTheLeast(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		0:   {"cgroup": "2:memory:/", "memory/memory.limit_in_bytes": "9223372036854771712"},
		700: {"cgroup": "0::/pod/app", "pod/app/memory.max": "900", "pod/memory.max": "700", "memory.max": "max"},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(files["cgroup"] + "\n")}}
		for name, content := range files {
			root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(content + "\n")}
		}
		if got := MemoryLimit(root); got != want {
			t.Errorf("%v gives %v", files, got)
		}
	}
}
