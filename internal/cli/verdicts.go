package cli

import (
	"errors"
	"flag"
	"math"
	"strconv"
	"strings"

	"example.com/hotpath/internal/measure/compare"
)

// verdictFlags are the flags of every command that gives verdicts.
type verdictFlags struct {
	formatFlags
	gate   compare.Gate
	isGate bool
}

func (v *verdictFlags) define(flags *flag.FlagSet) {
	const thresholdUsage = "exit with status 1 on a sure loss of over this `percentage`, or 3 if one is not ruled out"
	flags.BoolVar(&v.json, "json", false, "print the result as JSON")
	v.defineFormats(flags, "markdown", "csv")
	flags.Func("threshold", thresholdUsage, func(value string) error {
		digits, isPercent := strings.CutSuffix(value, "%")
		percent, err := strconv.ParseFloat(digits, 64)
		// A bare 0.05 could mean either 5% or 0.05%.
		if err != nil || !(percent >= 0) || math.IsInf(percent, 0) || !isPercent && 0 < percent && percent < 1 {
			return errors.New("give a percentage, such as 5%")
		}
		v.gate.Threshold, v.isGate = percent/100, true
		return nil
	})
	flags.BoolVar(&v.gate.PassUndecided, "pass-undecided", false, "with -threshold, exit with status 0 in place of 3")
}

func (v *verdictFlags) check() error {
	if v.gate.PassUndecided && !v.isGate {
		return errors.New("-pass-undecided is for a gate; add -threshold, as in -threshold 5%")
	}
	return nil
}

// toRuleOut returns the loss that measuring must go on for, or 0 without a gate.
func (v *verdictFlags) toRuleOut() float64 {
	if !v.isGate {
		return 0
	}
	return v.gate.Resolution()
}

// present prints the report, and returns the status of the gate. The remedy
// says how this command gets the evidence that a gate may lack.
func (v *verdictFlags) present(env environment, report *compare.Report, remedy string) error {
	write := report.WriteText
	switch {
	case v.isJSON():
		write = report.WriteJSON
	case v.format == "markdown":
		write = report.WriteMarkdown
	case v.format == "csv":
		write = report.WriteCSV
		for _, note := range report.OutputNotes() { // a table has no place for them
			defer env.console.Note(note)
		}
	}
	if v.isGate {
		v.gate.Remedy = remedy
		report.Gate = new(v.gate.Decide(report))
	}
	if err := env.present(&report.Warnings, func() error { return write(env.stdout) }); err != nil || !v.isGate {
		return err
	}
	return gateStatus(env, *report.Gate)
}

// gateStatus says why a gate did not pass, and returns its exit status.
func gateStatus(env environment, d compare.Decision) error {
	switch d.Outcome {
	case compare.Tripped:
		env.console.Note("hotpath: " + d.Message)
		return programStatus(exitTripped)
	case compare.Undecided:
		env.console.Note("hotpath: the gate is undecided, which -pass-undecided would allow: " + d.Message)
		return programStatus(exitUndecided)
	case compare.Failed:
		env.console.Note("hotpath: the gate has no result: " + d.Message)
		return programStatus(exitError)
	}
	return nil
}
