package gotool

import (
	"fmt"
	"go/version"
	"strings"
)

// ShuffleFlags returns the linker's flags for an order of functions that the seed
// decides, as far as the toolchain has them. With aligned, each function also
// starts on a cache line, wherever it lands.
func (t Toolchain) ShuffleFlags(seed int, aligned bool) (flags []string) {
	if t.isAtLeast("go1.23") {
		flags = append(flags, fmt.Sprint("-randlayout=", seed))
	}
	if aligned && t.isAtLeast("go1.25") {
		flags = append(flags, "-funcalign=64")
	}
	return flags
}

// isAtLeast takes a toolchain without a release's name for one in development.
func (t Toolchain) isAtLeast(release string) bool {
	name, _, _ := strings.Cut(t.GOVERSION, " ")
	return !version.IsValid(name) || version.Compare(name, release) >= 0
}
