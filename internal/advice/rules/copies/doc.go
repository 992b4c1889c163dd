// Package copies has the rules for large values that are copied.
package copies
