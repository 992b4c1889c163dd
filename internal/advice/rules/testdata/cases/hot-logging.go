// This program logs many lines, and then ends in the way that its argument names.

package main

import (
	"errors"
	"log"
	"os"
)

func init() {
	log.SetFlags(0)
	log.SetOutput(os.Stdout)
}

func serve() error {
	for i := 0; i < 10000; i++ {
		log.Printf("request %d", i)
	}
	return errors.New("closed")
}

func main() {
	defer log.Print("goodbye")
	switch os.Args[1] {
	case "fatal":
		log.Fatal(serve())
	case "exit":
		serve()
		os.Exit(3)
	case "panic":
		panic(serve())
	case "wait":
		serve()
		os.Stdin.Read(make([]byte, 1))
	}
	serve()
}
