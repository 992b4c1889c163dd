// Package compute has the rules for code that takes a longer way to its result than it needs to.
package compute
