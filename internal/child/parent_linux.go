package child

import "syscall"

// dieWithParent ends the child even if we are killed.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
