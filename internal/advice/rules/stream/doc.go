// Package stream has the rules for small reads and writes, and for logging.
package stream
