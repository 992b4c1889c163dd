//go:build windows

package probe

import "time"

// cpuTime is of no use on Windows, which counts in ticks that are longer than a run.
func cpuTime() (own, children time.Duration) { return 0, 0 }
