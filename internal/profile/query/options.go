// Package query holds pprof's options as one value, and applies them to a
// profile to give a View: the samples that a report is made from.
package query

import (
	"example.com/hotpath/internal/sys/unit"
)

// Options says which part of a profile to report, and how. Start from Defaults.
// Settings describes each field.
type Options struct {
	SampleIndex         string
	Mean                bool
	DivideBy            float64
	Normalize           bool
	RelativePercentages bool

	Focus, Ignore, Hide, Show, ShowFrom, PruneFrom string
	TagFocus, TagIgnore, TagShow, TagHide          string
	TagRoot, TagLeaf                               string

	Granularity Granularity
	NoInlines   bool
	ShowColumns bool
	CallTree    bool

	Trim         bool
	NodeCount    int // DefaultNodeCount leaves it to the report; 0 is no limit
	NodeFraction float64
	EdgeFraction float64
	DropNegative bool
	Sort         Sort

	Unit          string
	CompactLabels bool
	IntelSyntax   bool
	SourcePath    string
	TrimPath      string
	Output        string
}

// DefaultNodeCount stands for the limit that suits the report.
const DefaultNodeCount = -1

// Defaults returns the options of a bare command line.
func Defaults() Options {
	return Options{
		DivideBy:     1,
		Trim:         true,
		NodeCount:    DefaultNodeCount,
		NodeFraction: 0.005,
		EdgeFraction: 0.001,
		Sort:         ByFlat,
		Unit:         unit.Minimum,
	}
}

// A Granularity says what a row of a report stands for. The zero value leaves
// that to the report, which for most means Functions.
type Granularity string

// The granularities.
const (
	Packages      Granularity = "packages"
	Files         Granularity = "files"
	Functions     Granularity = "functions"
	FileFunctions Granularity = "filefunctions"
	Lines         Granularity = "lines"
	Addresses     Granularity = "addresses"
)

// A Sort is the order of the rows of a report.
type Sort string

// The orders.
const (
	ByFlat Sort = "flat"
	ByCum  Sort = "cum"
)

// WithoutPresentation clears the options that have no bearing on what a node
// costs. Options that are then equal give the same nodes and the same sums.
func (o Options) WithoutPresentation() Options {
	o.Trim, o.NodeCount, o.NodeFraction, o.EdgeFraction, o.DropNegative, o.Sort = false, 0, 0, 0, false, ""
	o.DivideBy, o.RelativePercentages, o.CompactLabels = 0, false, false
	return o
}
