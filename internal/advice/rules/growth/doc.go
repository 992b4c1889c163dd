// Package growth has the rules for slices and maps that grow step by step.
package growth
