package proc

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Ctrl-C reaches every process on the console by itself.
func ownGroup() *syscall.SysProcAttr { return new(syscall.SysProcAttr) }

// detached keeps a process from the events of our console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

func startTime() int { return 0 }

// A job holds a process and those that it starts from then on. The system ends
// them when hotpath ends, so the keeper need not. It is 0 if there is none.
type job windows.Handle

func newJob(p *os.Process) job {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0
	}
	job(handle).limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	_ = p.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(handle, windows.Handle(process)) }) // it may have ended
	return job(handle)
}

func (j job) limit(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, _ = windows.SetInformationJobObject(windows.Handle(j), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

func (j *job) close() {
	if *j != 0 {
		j.limit(0)
		_ = windows.CloseHandle(windows.Handle(*j))
		*j = 0
	}
}

func (f *Family) killMembers() bool {
	if f.job == 0 {
		return false
	}
	var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_               [4]int64
		_, _, active, _ uint32
	}
	_ = windows.QueryInformationJobObject(windows.Handle(f.job), windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	return windows.TerminateJobObject(windows.Handle(f.job), 1) == nil && accounts.active > 0
}

// Inherit passes an open file on to the command, and returns its handle there.
func (c *Cmd) Inherit(file *os.File) (uintptr, error) {
	handle := syscall.Handle(file.Fd())
	c.SysProcAttr.AdditionalInheritedHandles = append(c.SysProcAttr.AdditionalInheritedHandles, handle)
	return uintptr(handle), syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}
