package load

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// WriteSummary prints what the server's profiles say of it as a whole, if there are any.
func (r *Report) WriteSummary(w io.Writer) error {
	if r.explanation == nil {
		return nil
	}
	return r.explanation.WriteSummary(w)
}

// WriteText prints the report, with the first findings in full.
func (r *Report) WriteText(w io.Writer, inFull int) error {
	p := page{r, term.PaletteFor(w), bufio.NewWriter(w)}
	p.headline()
	if len(r.Histogram) > 0 {
		p.latency()
		p.histogram()
	}
	p.outcomes()
	if r.Server != nil {
		p.server()
	}
	if err := p.out.Flush(); err != nil || r.explanation == nil {
		return err
	}
	return r.explanation.WriteText(w, inFull)
}

type page struct {
	*Report
	term.Palette
	out *bufio.Writer
}

func (p page) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }

func (p page) headline() {
	rate := p.Strong(figure(p.RequestsPerSecond) + " requests a second")
	if p.Rate != nil {
		rate += ", of " + figure(p.Rate.Target) + " planned"
	}
	failed := count(p.Errors, "error")
	if p.Errors > 0 {
		failed = p.Hot(failed)
	}
	p.printf("%s\n%s in %s on %s · %s · %s of bodies read\n", rate,
		count(p.Requests, "request"), unit.Seconds(p.Seconds), count(p.Connections, "connection"), failed, unit.Size(float64(p.BodyBytes)))
}

func (p page) latency() {
	const layout = "%-10s %9s %9s %9s %9s %9s %9s"

	p.printf("\n%s\n", p.Faint(fmt.Sprintf(layout, "", "mean", "p50", "p90", "p99", "p99.9", "max")))
	row := func(name string, t Percentiles) {
		p.printf(layout+"\n", name, unit.Seconds(t.Mean), unit.Seconds(t.P50), unit.Seconds(t.P90), unit.Seconds(t.P99), unit.Seconds(t.P999), unit.Seconds(t.Max))
	}
	row("Latency", p.Latency)
	if p.Rate != nil {
		row("  service", p.Rate.Service)
		row("  queueing", p.Rate.Queueing)
	}
}

func (p page) histogram() {
	const width = 40

	var total, most int64
	for _, b := range p.Histogram {
		total, most = total+b.Count, max(most, b.Count)
	}
	p.printf("\n")
	for _, b := range p.Histogram {
		bar := strings.Repeat("█", int(b.Count*width/most))
		if bar == "" && b.Count > 0 {
			bar = "▏"
		}
		p.printf("  ≤ %6s  %-*s  %5.1f%%  %*s\n", unit.Seconds(b.UpTo), width, bar, 100*float64(b.Count)/float64(total), len(commas(most)), commas(b.Count))
	}
}

func (p page) outcomes() {
	width := len(commas(p.Requests))
	p.printf("\n")
	title := "Statuses"
	for _, status := range slices.Sorted(maps.Keys(p.Statuses)) {
		p.printf("%-10s %*s  %s\n", title, width, commas(p.Statuses[status]), strings.TrimSpace(strconv.Itoa(status)+" "+http.StatusText(status)))
		title = ""
	}
	title = "Errors"
	for _, e := range p.ErrorKinds {
		p.printf("%-10s %*s  %s: %s\n", title, width, commas(e.Count), p.Hot(string(e.Kind)), term.Escape(e.Message))
		title = ""
	}
}

func (p page) server() {
	const manySamples = 100 // good to a tenth

	var costs []string
	cost := p.Server.Cost
	if cost.CPUSeconds != nil {
		cpu := unit.Seconds(*cost.CPUSeconds) + " of CPU"
		if cost.CPUSamples < manySamples {
			cpu = "about " + cpu
		}
		if own := p.Server.OwnCPU; own != nil {
			cpu += fmt.Sprintf(", %.0f%% of it in your code", 100**own)
		}
		costs = append(costs, cpu)
	}
	about := "about "
	if cost.Exact {
		about = ""
	}
	switch {
	case cost.Bytes != nil && cost.Objects != nil:
		costs = append(costs, about+unit.Size(*cost.Bytes)+" in "+figure(*cost.Objects)+" allocations")
	case cost.Bytes != nil:
		costs = append(costs, about+unit.Size(*cost.Bytes)+" allocated")
	case cost.Objects != nil:
		costs = append(costs, about+figure(*cost.Objects)+" allocations")
	}
	if len(costs) > 0 {
		p.printf("\n%s %s\n", p.Strong("Server, for each request:"), strings.Join(costs, " · "))
	}
	p.printf("\n")
}

func commas(n int64) string { return unit.Number(float64(n)) }

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return commas(n) + " " + noun
}

// figure prints three digits of a number, or all of its whole part.
func figure(value float64) string {
	if value >= 100 && value < 1e15 {
		return commas(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
