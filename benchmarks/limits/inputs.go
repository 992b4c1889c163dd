package main

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/klauspost/compress/zstd"

	"example.com/hotpath/internal/profile"
)

// writeInput writes the input of that name, with count stacks, frames or labels.
func writeInput(out io.Writer, name string, count int) error {
	if i := slices.IndexFunc(allBombs(), func(b bomb) bool { return b.name == name }); i >= 0 {
		return allBombs()[i].write(out)
	}
	w := bufio.NewWriter(out)
	var err error
	switch name {
	case "protobuf stacks":
		err = build(stacks(count), false).Encode(w)
	case "zstd stacks":
		z, _ := zstd.NewWriter(w) // only an option can be wrong
		err = errors.Join(build(stacks(count), false).EncodePlain(z), z.Close())
	case "base64 stacks":
		text := base64.NewEncoder(base64.StdEncoding, w)
		err = errors.Join(build(stacks(count), false).Encode(text), text.Close())
	case "frames of recursion":
		err = build(deepStack(count, 5), false).Encode(w)
	case "distinct frames":
		err = build(deepStack(count, count), false).Encode(w)
	case "labels":
		err = build(shallowStacks(count), true).Encode(w)
	case "legacy stacks":
		err = writeLegacy(w, count)
	case "folded stacks":
		writeFolded(w, count)
	case "debug=1 stacks":
		writeRecords(w, count)
	case "goroutines":
		writeDump(w, count)
	default:
		err = fmt.Errorf("there is no input %q", name)
	}
	return errors.Join(err, w.Flush())
}

// stacks yields random walks, leaf first, in a program that grows with their count.
func stacks(count int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		r, functions := rand.New(rand.NewPCG(1, 2)), count/20
		for range count {
			stack := []int{0}
			for range 5 + r.IntN(20) {
				stack = append(stack, (7*stack[len(stack)-1]+1+r.IntN(1+r.IntN(6)))%functions)
			}
			slices.Reverse(stack)
			if !yield(stack) {
				return
			}
		}
	}
}

func shallowStacks(count int) iter.Seq[[]int] {
	stacks := make([][]int, count)
	for i := range stacks {
		stacks[i] = []int{10 + i%100, 1 + i%100%9, 0}
	}
	return slices.Values(stacks)
}

func deepStack(depth, functions int) iter.Seq[[]int] {
	stack := make([]int, depth)
	for i := range stack {
		stack[i] = i % functions
	}
	return slices.Values([][]int{stack})
}

func nameOf(function int) string {
	return fmt.Sprintf("example.com/app/p%d.f%d", function%50, function)
}
func fileOf(function int) string { return fmt.Sprintf("/missing/app/p%d/file.go", function%50) }
func addressOf(function int) int { return 0x400000 + 64*function }

func build(stacks iter.Seq[[]int], labelled bool) *profile.Profile {
	cpu := profile.ValueType{Name: "cpu", Unit: "nanoseconds"}
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: 1e7})
	mapping := b.Mapping(profile.Mapping{HasFunctions: true, HasFiles: true, HasLines: true})
	locations, sample := map[int]profile.LocationID{}, 0
	for functions := range stacks {
		stack := make([]profile.LocationID, len(functions))
		for i, f := range functions {
			if _, known := locations[f]; !known {
				line := profile.Line{Function: b.Function(profile.Function{Name: nameOf(f), File: fileOf(f)}), Line: int64(f + 1)}
				locations[f] = b.Location(profile.Location{Address: uint64(addressOf(f)), Mapping: mapping, Lines: []profile.Line{line}})
			}
			stack[i] = locations[f]
		}
		labels := profile.NoLabels
		sample++
		if labelled {
			labels = b.LabelSet(profile.LabelSet{{Key: "id", Text: fmt.Sprint("request-", sample)}})
		}
		b.AppendSample(stack, []int64{1, 1e7}, labels)
	}
	return b.Profile()
}

func writeLegacy(w io.Writer, count int) error {
	words := []uint64{0, 3, 0, 10000, 0}
	for stack := range stacks(count) {
		words = append(words, 1, uint64(len(stack)))
		for _, f := range stack {
			words = append(words, uint64(addressOf(f)))
		}
	}
	return binary.Write(w, binary.LittleEndian, append(words, 0, 1, 0))
}

func writeFolded(w io.Writer, count int) {
	for stack := range stacks(count) {
		for _, f := range slices.Backward(stack[1:]) {
			fmt.Fprint(w, nameOf(f), ";")
		}
		fmt.Fprintln(w, nameOf(stack[0]), 1)
	}
}

func writeRecords(w io.Writer, count int) {
	fmt.Fprintf(w, "heap profile: %d: %d [%[1]d: %[2]d] @ heap/1048576\n", count, 64*count)
	for stack := range stacks(count) {
		fmt.Fprint(w, "1: 64 [1: 64] @")
		for _, f := range stack {
			fmt.Fprintf(w, " %#x", addressOf(f)+9)
		}
		for _, f := range stack {
			fmt.Fprintf(w, "\n#\t%#x\t%s+0x8\t%s:%d", addressOf(f)+8, nameOf(f), fileOf(f), f+1)
		}
		fmt.Fprint(w, "\n\n")
	}
}

func writeDump(w io.Writer, count int) {
	id := 0
	for stack := range stacks(count) {
		id++
		fmt.Fprintf(w, "goroutine %d [chan receive, %d minutes]:\n", id, 1+id%90)
		for _, f := range stack {
			fmt.Fprintf(w, "%s(0xc000010000)\n\t%s:%d +0x8\n", nameOf(f), fileOf(f), f+1)
		}
		fmt.Fprintln(w)
	}
}
