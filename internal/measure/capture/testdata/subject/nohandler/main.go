package main

import (
	"os"
	"syscall"
	"time"
)

func main() {
	self, _ := os.FindProcess(os.Getpid())
	self.Signal(syscall.SIGTERM)
	time.Sleep(time.Minute)
}
