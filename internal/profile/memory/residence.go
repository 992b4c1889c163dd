package memory

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A Residence says what a process has in RAM, in bytes.
type Residence struct {
	total, anonymous int64
	regions          []region // those that lie as a heap of Go's would
}

// A region is anonymous mappings that adjoin.
type region struct {
	start, end         uint64
	writable, resident int64
}

// ofGoHeap returns the resident part of the runtime's heap, which also holds the
// stacks. Few kernels name it, but it is whole arenas and its size is about known.
func (r *Residence) ofGoHeap(mapped int64) (resident int64, found bool) {
	tolerance := mapped/4 + 16<<20
	for _, candidate := range r.regions {
		if difference := max(candidate.writable-mapped, mapped-candidate.writable); difference < tolerance {
			tolerance, resident, found = difference, candidate.resident, true
		}
	}
	return min(resident, r.anonymous), found
}

var errNoMemory = errors.New("it has ended")

// readResidence reads /proc/PID/smaps.
func readResidence(smaps io.Reader) (*Residence, error) {
	const arena = 64 << 20

	r := new(Residence)
	var current region
	finish := func() {
		if current.writable > 0 && current.start%arena == 0 && current.end%arena == 0 {
			r.regions = append(r.regions, current)
		}
	}
	lines := bufio.NewScanner(smaps)
	for lines.Scan() {
		name, rest, _ := strings.Cut(lines.Text(), " ")
		switch {
		case name == "Rss:":
			r.total += kibibytes(rest)
		case name == "Anonymous:":
			r.anonymous += kibibytes(rest)
			current.resident += kibibytes(rest)
		case !strings.HasSuffix(name, ":"):
			var start, end, offset, inode uint64
			var permissions, device string
			if _, err := fmt.Sscanf(lines.Text(), "%x-%x %s %x %s %d", &start, &end, &permissions, &offset, &device, &inode); err != nil {
				return nil, fmt.Errorf("its list of mappings is not understood: %w", err)
			}
			if start != current.end || inode != 0 {
				finish()
				current = region{start: start}
			}
			if inode == 0 {
				current.end = end
				if strings.HasPrefix(permissions, "rw") {
					current.writable += int64(end - start)
				}
			}
		}
	}
	finish()
	if lines.Err() == nil && r.total == 0 {
		return nil, errNoMemory // a zombie
	}
	r.anonymous = min(r.anonymous, r.total)
	return r, lines.Err()
}

// kibibytes reads "123 kB".
func kibibytes(text string) int64 {
	n, _ := strconv.ParseInt(strings.Trim(text, " kB"), 10, 64)
	return n << 10
}
