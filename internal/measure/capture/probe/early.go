package probe

import "unsafe"

// This file becomes a package of its own, so that sampling starts before the program's
// imports are initialised. Go initialises packages in the order of their paths, as soon as
// their imports are, and this one has none. The samples wait in the log for openStream.

//go:linkname setCPURate runtime.SetCPUProfileRate
func setCPURate(hertz int)

//go:linkname getenv runtime.gogetenv
func getenv(name string) string

var _ unsafe.Pointer // linkname needs the import, and the probe's imports must have names

//go:noinline
func sampleEarly() bool {
	if getenv("HOTPATH_PROBE") != "" {
		setCPURate(100)
	}
	return true
}
