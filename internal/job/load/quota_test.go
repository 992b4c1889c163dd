package load

import (
	"math"
	"testing"
	"testing/fstest"
	"time"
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
		if got := cpuQuota(root); got != want {
			t.Errorf("%v gives %v", files, got)
		}
	}
}

func TestAQuotaThatIsUsedUpIsOurLimit(t *testing.T) {
	for quota, want := range map[float64]bool{0.5: true, 0.8: false, math.Inf(1): false} {
		g, r := generator{cpu: 490 * time.Millisecond, elapsed: time.Second}, Report{Replies: 1, Connections: 10}
		if g.checkOwnLimit(&r, quota); warns(&r, "generator-limit") != want {
			t.Errorf("with a quota of %v, the warnings are %v", quota, r.Warnings)
		}
	}
}
