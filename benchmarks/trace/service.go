package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	_ "net/http/pprof" // for hotpath load
	"os"
	"os/exec"
	"runtime/trace"
	"sync"
	"sync/atomic"
)

// serve is a service whose requests do next to nothing, so that tracing them costs as large a share as it can,
// except for those to /calls, which take a place in a pool and call the service itself.
// It prints its address, and ends with its standard input.
func serve(traceFile string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var requests atomic.Int64
	var mu sync.Mutex
	visits := map[string]int{}
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		mu.Lock()
		defer mu.Unlock()
		visits[r.URL.Path]++
		_ = json.NewEncoder(w).Encode(visits) // the client has gone
	})
	client, places := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}, make(chan struct{}, 20)
	http.HandleFunc("/calls", func(w http.ResponseWriter, _ *http.Request) {
		places <- struct{}{}
		defer func() { <-places }()
		if response, err := client.Get("http://" + listener.Addr().String()); err == nil {
			_, _ = io.Copy(w, response.Body) // the client has gone
			response.Body.Close()
		}
	})
	http.HandleFunc("/spent", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, cpuSeconds(), requests.Load())
	})
	http.HandleFunc("/trace/stop", func(http.ResponseWriter, *http.Request) { trace.Stop() })
	http.HandleFunc("/trace/start", func(w http.ResponseWriter, _ *http.Request) {
		file, err := os.Create(traceFile)
		if err == nil {
			err = trace.Start(file)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	fmt.Println("http://" + listener.Addr().String())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	return http.Serve(listener, nil)
}

// A service is a process that runs serve.
type service struct {
	url  string
	stop func()
}

func startService(traceFile string) (*service, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, "-serve", traceFile)
	stdin, _ := cmd.StdinPipe() // these fail only if they are set already
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &service{stop: func() {
		stdin.Close()
		_ = cmd.Wait()
	}}
	_, err = fmt.Fscan(stdout, &s.url)
	return s, err
}

func (s *service) get(path string) (string, error) {
	response, err := http.Get(s.url + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", path, body)
	}
	return string(body), err
}

type spending struct{ seconds, requests float64 }

func (s *service) spent() (spent spending, err error) {
	text, err := s.get("/spent")
	if err == nil {
		_, err = fmt.Sscan(text, &spent.seconds, &spent.requests)
	}
	return spent, err
}
