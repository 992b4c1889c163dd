// Shapes prints the function, file, start line and line of each frame of each
// instruction in itself: all that a profile of it could ever say.
package main

import (
	"bufio"
	"fmt"
	"os"
	"reflect"
	"runtime"
)

func main() {
	for _, f := range keep {
		if f == nil {
			os.Exit(1)
		}
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	type place struct {
		function, file string
		start, line    int
	}
	seen := map[place]bool{}
	pc := reflect.ValueOf(main).Pointer()
	for pc-1 > 0 && (runtime.FuncForPC(pc-1) != nil || runtime.FuncForPC(pc-64) != nil) {
		pc--
	}
	for ; runtime.FuncForPC(pc) != nil; pc++ {
		frames := runtime.CallersFrames([]uintptr{pc + 1, 0})
		for more := true; more; {
			var f runtime.Frame
			f, more = frames.Next()
			p := place{f.Function, f.File, int(reflect.ValueOf(f).FieldByName("startLine").Int()), f.Line}
			if f.Line > 0 && !seen[p] {
				seen[p] = true
				fmt.Fprintf(out, "%s\t%s\t%d\t%d\n", p.function, p.file, p.start, p.line)
			}
		}
	}
}
