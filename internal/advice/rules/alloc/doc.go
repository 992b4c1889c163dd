// Package alloc has the rules for objects that need not be on the heap.
package alloc
