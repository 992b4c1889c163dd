// Subject works for a moment, and then ends in the way that its argument names.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	signals "os/signal"
	goruntime "runtime"
	profiler "runtime/pprof"
	"sync"
	"syscall"
	clock "time"
)

// The probe must not mind these names being taken.
var signal, runtime, time, pprof, trace, state, start, finish, close, len, new int

var kept []byte

// work leaves CPU samples, and an allocation too large for the heap profile to miss.
//
//go:noinline
func work() {
	kept = make([]byte, 16<<20)
	sum := 0
	for i := 0; i < 200000000; i++ {
		sum += i ^ sum
	}
	kept[0] = byte(sum)
}

func main() {
	mode := os.Args[1]
	if mode == "child" {
		return
	}
	if mode == "recur" {
		os.Args[1] = "child"
		main()
	}
	caught := make(chan os.Signal, 8)
	if mode == "handle" || mode == "handle-once" || mode == "handle-reraise" {
		signals.Notify(caught, syscall.SIGINT, syscall.SIGTERM)
	}
	if mode == "self-crash" {
		profiler.StartCPUProfile(io.Discard)
		mode = "crash"
	}
	if mode == "self" {
		file, _ := os.Create(os.Args[2])
		if err := profiler.StartCPUProfile(file); err != nil {
			log.Fatal(err)
		}
		defer profiler.StopCPUProfile()
	}
	work()

	switch mode {
	case "exit":
		os.Exit(3)
	case "fatal":
		log.Fatal("no good")
	case "panic":
		panic("no luck")
	case "crash":
		go func() {
			awaitSave()
			switch os.Args[3] {
			case "fatal":
				(&sync.Mutex{}).Unlock()
			case "kill":
				self, _ := os.FindProcess(os.Getpid())
				self.Kill()
				clock.Sleep(clock.Minute)
			}
			panic("elsewhere")
		}()
		select {}
	case "deadlock":
		<-make(chan int)
	case "doze": // which looks like one, but for a timer
		awake := make(chan int)
		clock.AfterFunc(clock.Second, func() { awake <- 1 })
		<-awake
	case "exec":
		log.Fatal(syscall.Exec(os.Args[0], []string{"subject", "return"}, nil))
	case "reset":
		signals.Reset()
		self, _ := os.FindProcess(os.Getpid())
		self.Signal(syscall.SIGTERM)
		clock.Sleep(clock.Minute)
	case "goexit":
		go func() { work(); os.Exit(0) }()
		goruntime.Goexit()
	case "echo":
		_, file, line, _ := goruntime.Caller(0)
		fmt.Printf("%s:%d %q\n", file, line, os.Args[2:])
		io.Copy(os.Stdout, os.Stdin)
	case "spawn":
		if err := exec.Command(os.Args[0], "child").Run(); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("probe=%q\n", os.Getenv("HOTPATH_PROBE"))
	case "read":
		fmt.Println("ready")
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Printf("read %q\n", line)
	case "orphan":
		sleeper := exec.Command("sleep", "100")
		sleeper.Stdout = os.Stdout
		sleeper.Start()
		fallthrough
	case "wait":
		fmt.Println("ready")
		clock.Sleep(clock.Hour)
	case "handle":
		fmt.Println("ready")
		count := 1
		for <-caught; ; count++ {
			select {
			case <-caught:
			case <-clock.After(clock.Second / 2):
				fmt.Println("signals:", count)
				os.Exit(7)
			}
		}
	case "handle-once":
		fmt.Println("ready")
		<-caught
		signals.Stop(caught)
		clock.Sleep(clock.Second / 2)
		fmt.Println("signals: 1")
	case "handle-reraise":
		fmt.Println("ready")
		sig := <-caught
		signals.Reset(sig)
		self, _ := os.FindProcess(os.Getpid())
		self.Signal(sig)
		clock.Sleep(clock.Hour)
	}
}

// awaitSave returns when the probe has saved again, into the folder that os.Args[2] names.
func awaitSave() {
	last := os.Args[2] + "/allocs"
	for os.Remove(last); ; clock.Sleep(10 * clock.Millisecond) {
		if _, err := os.Stat(last); err == nil {
			return
		}
	}
}
