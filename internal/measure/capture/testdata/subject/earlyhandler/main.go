package main

import (
	"os"
	"syscall"

	"example.com/subject/earlyhandler/early"
)

func main() {
	self, _ := os.FindProcess(os.Getpid())
	self.Signal(os.Interrupt)
	<-early.Interrupts
	self.Signal(syscall.SIGTERM)
	<-early.Interrupts
}
