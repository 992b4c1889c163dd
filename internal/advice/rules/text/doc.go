// Package text has the rules for building, splitting and formatting strings.
package text
