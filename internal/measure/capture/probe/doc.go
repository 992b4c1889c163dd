// Package probe is the code that capture adds to a program in order to profile
// it. Nothing imports it: its files are copied into the user's package, with a
// prefix on every name that they declare or import.
//
// So they are compiled as the user's Go version, and must keep to the language
// of Go 1.0. They also avoid the built-in names that a package may well
// redeclare, such as close, error, len and new.
//
// Only early.go becomes a package of its own.
//
// The gate is the part for hotpath bench: it holds a benchmark between its runs.
//
// The probe writes into the folder that HOTPATH_PROBE names: cpu-N for each
// stretch of the CPU profile, a file for each other profile, and an empty file
// for each event that capture must know of.
//
// It saves the CPU profile every 0.1 s or 2% of the time so far, and the others every 0.25 s or
// quarter of it, so that a crash loses little. Catching os.Exit, telling whether a signal has a
// handler, saving without gaps and reporting a deadlock rest on private parts of the standard
// library. capture compares their declarations with the toolchain's source before it uses them.
package probe
