package main

// static int first(void *p) { return *(int *)p; }
import "C"

import "unsafe"

func init() { keep = append(keep, ThroughC) }

func ThroughC(p *[]int) int {
	defer C.first(unsafe.Pointer(p))
	return int(C.first(
		unsafe.Pointer(&(*p)[0]),
	))
}
