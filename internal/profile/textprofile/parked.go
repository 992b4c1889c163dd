package textprofile

import (
	"strings"

	"example.com/hotpath/internal/sys/logtext"
)

// The debug=1 text of goroutines has no names for the runtime's frames at the leaf,
// so one that waits on a channel looks like one that runs. Their addresses tell.

const labelWaitsIn = "waits_in"

// isRuntimeWait reports whether a function is the runtime's under another package's
// name, as all are that park a goroutine for something other than a channel.
func isRuntimeWait(function string) bool {
	return function == "time.Sleep" || strings.Contains(function, ".runtime_")
}

// findPark returns the address within runtime.gopark that every parked goroutine
// has first, or 0 if the text does not show it. One that sleeps or waits for a lock
// or the network does. Failing that, many goroutines stop at one address only to wait.
func findPark(text logtext.Lines, total int64) (park uint64) {
	const fewest = 3

	stopped := map[uint64]int64{}
	numbers, addresses := "", "" // of the record whose first frame is to come
	for _, line := range text {
		if n, a, ok := cutRecord(line); ok {
			numbers, addresses = n, a
			continue
		}
		if addresses == "" {
			continue
		}
		frame, ok := parseNamedFrame(line)
		if !ok {
			continue
		}
		hidden := hiddenFrames(addresses, frame)
		if len(hidden) > 0 && isRuntimeWait(frame.function) && !strings.HasPrefix(frame.function, "runtime/") {
			return hidden[0]
		}
		// A goroutine that was interrupted is in asyncPreempt, which is linked after goexit, the root.
		_, root := cutLastWord(addresses)
		if goexit, _ := parseHex(root); len(hidden) > 1 && hidden[len(hidden)-1] < goexit {
			count, _ := parseDecimal(strings.TrimSpace(numbers))
			stopped[hidden[0]] += count
			if stopped[hidden[0]] > stopped[park] {
				park = hidden[0]
			}
		}
		addresses = ""
	}
	if stopped[park] < max(fewest, total/4) {
		return 0
	}
	return park
}

// hiddenFrames returns the addresses of a record before that of its first named
// frame, if they are no more than a wait on a channel has.
func hiddenFrames(addresses string, first namedFrame) []uint64 {
	const most = 3 // gopark, chanrecv and chanrecv1

	var hidden []uint64
	for word := range strings.FieldsSeq(addresses) {
		address, _ := parseHex(word)
		if address == first.address+1 {
			return hidden
		}
		if hidden = append(hidden, address); len(hidden) > most {
			break
		}
	}
	return nil
}

// waitsOnChannel reports whether a goroutine is parked right below a function
// that is not the runtime's, which only a channel operation or a select does.
func waitsOnChannel(addresses string, first namedFrame, park uint64) bool {
	hidden := hiddenFrames(addresses, first)
	return len(hidden) > 1 && hidden[0] == park && !isRuntimeWait(first.function)
}
