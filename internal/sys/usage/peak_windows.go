package usage

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"
)

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	size           uint32
	_              uint32
	peakWorkingSet uintptr
	_              [7]uintptr
}

// waitForPeak waits for a started command and returns its peak working set.
func waitForPeak(cmd *exec.Cmd) (int64, error) {
	// Wait closes the command's handle, and the counters go with the last one.
	process, err := syscall.OpenProcess(syscall.PROCESS_QUERY_INFORMATION, false, uint32(cmd.Process.Pid))
	waitErr := cmd.Wait()
	if err != nil {
		return 0, errors.Join(waitErr, fmt.Errorf("opening the process: %w", err))
	}
	defer syscall.CloseHandle(process)

	counters := memoryCounters{size: uint32(unsafe.Sizeof(memoryCounters{}))}
	getMemoryInfo := syscall.NewLazyDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
	if ok, _, err := getMemoryInfo.Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size)); ok == 0 {
		return 0, errors.Join(waitErr, fmt.Errorf("reading peak memory: %w", err))
	}
	return int64(counters.peakWorkingSet), waitErr
}
