// Package lookup has the rules for scans that could be lookups, and for maps that could be arrays.
package lookup
