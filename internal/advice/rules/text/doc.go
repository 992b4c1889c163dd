// Package text has the rules for building, splitting and formatting strings.
//
// The rewrites that build a string share a small compiler. It parses an expression into pieces
// (piece.go, verb.go), finds the sink in which the text ends up (sink.go), checks that the operands
// may be evaluated one by one (order.go), and spells the code for that sink (compile.go,
// inplace.go, spell.go).
package text
