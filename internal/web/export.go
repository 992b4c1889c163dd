package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/hotpath/internal/job/workbench"
)

// An Exported is the workbench as one file: the page with the answers to the
// questions that a reader is most likely to ask.
type Exported struct {
	Session session          `json:"session"`
	Answers []exportedAnswer `json:"answers"`
	LeftOut []string         `json:"leftOut"`
	Files   []string         `json:"files"` // those of which it holds source
}

type exportedAnswer struct {
	Topic  string          `json:"topic"`
	Params string          `json:"params"`
	Answer json.RawMessage `json:"answer"`
}

// Write writes the file.
func (e *Exported) Write(w io.Writer) error {
	report, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return writePage(w, e.Session.After.Name+" · hotpath", report)
}

// An exporter asks questions in the order of their worth, while there is room.
type exporter struct {
	Exported
	ctx     context.Context
	bench   *workbench.Workbench
	room    int
	skipped map[string]int  // by topic
	asked   map[string]bool // the topic and the parameters of each question
	// begun has the answers that are being worked out ahead. While isAhead is set, add only begins them.
	begun   map[begunKey]func() (any, error)
	isAhead bool
	workers chan struct{}
	// The shares of the whole below which the first flame graph has no frames, and any other.
	firstCut, otherCut float64
}

type begunKey struct {
	question string
	bytes    int
}

// A page is a sample type of a profile.
type page struct {
	params    url.Values
	isMain    bool // it is the one that the file opens with
	isDefault bool // of its profile
}

// Export takes the answers to a query. Its filters then hold for the whole file.
func Export(ctx context.Context, bench *workbench.Workbench, q workbench.Query) (*Exported, error) {
	const fileBytes, pageBytes = 5_000_000, 400_000 // the latter for the script, the style and what is said of the rest
	bench = bench.ForReport()
	q, err := bench.Resolve(q)
	if err != nil {
		return nil, err
	}
	e := &exporter{ctx: ctx, bench: bench, skipped: map[string]int{}, asked: map[string]bool{}}
	e.begun, e.workers = map[begunKey]func() (any, error){}, make(chan struct{}, runtime.GOMAXPROCS(0))
	e.Session, e.Files = session{bench.Overview(), encodeQuery(q).Encode()}, []string{}
	e.room = fileBytes - pageBytes - len(encodeAnswer(e.Session, nil))
	if e.room < 0 {
		return nil, fmt.Errorf("the description of %s is too long for a report; hotpath view shows it", e.Session.After.Name)
	}
	pages := e.pages(q)
	defaults := slices.DeleteFunc(slices.Clone(pages), func(p page) bool { return !p.isDefault })

	e.ahead(func() {
		e.add(pages[0], "findings", 0)
		e.addPictures(pages[0])
	})
	findings, _ := e.add(pages[0], "findings", 0).(*workbench.Findings)
	if findings != nil {
		for _, f := range findings.After.Findings {
			e.addFile(f.QuotedFrom)
		}
	}
	if e.Session.HasTrace {
		e.addRequests(pages[0])
	}
	if e.Session.After.Range != (workbench.Range{}) {
		e.add(pages[0], "timeline", 0)
	}
	for _, p := range defaults {
		e.addPictures(p)
	}
	if slices.ContainsFunc(e.Session.Profiles, func(p workbench.ProfileInfo) bool { return p.IsGoroutines }) {
		e.add(pages[0], "goroutines", answerBytes)
	}
	if findings != nil {
		e.together(func() { e.addLinks(pages, findings.After.Findings) })
	}
	for _, p := range defaults {
		e.together(func() { e.addSources(p, findings) })
	}
	for _, p := range pages {
		if !p.isDefault {
			e.together(func() { e.addPictures(p) })
		}
	}
	for _, p := range pages {
		e.together(func() {
			if !p.isDefault {
				e.addSources(p, findings)
			}
			e.addDetails(p)
		})
	}
	e.describeRest()
	return &e.Exported, ctx.Err()
}

// pages lists the sample types of all profiles, that of the query first.
func (e *exporter) pages(q workbench.Query) (pages []page) {
	for _, info := range e.Session.Profiles {
		for _, t := range info.Types {
			p := page{params: encodeQuery(q), isMain: info.Kind == q.Profile && t.Index == q.SampleIndex}
			p.isDefault = p.isMain || info.Kind != q.Profile && t.Index == info.Default
			p.params.Set("p", info.Kind)
			p.params.Set("si", t.Index)
			if !slices.Contains(t.Scales, q.Scale) {
				p.params.Del("scale")
			}
			if p.isMain {
				pages = slices.Insert(pages, 0, p)
			} else {
				pages = append(pages, p)
			}
		}
	}
	return pages
}

// ahead begins the questions that a step would add, on all processors.
func (e *exporter) ahead(step func()) {
	e.isAhead = true
	step()
	e.isAhead = false
}

// together takes a step, with its answers worked out side by side and added in order.
func (e *exporter) together(step func()) {
	e.ahead(step)
	step()
}

// begin returns a function that waits for the answer to a question.
func (e *exporter) begin(key string, q question) func() (any, error) {
	answer := e.begun[begunKey{key, q.bytes}]
	if answer == nil {
		answer = sync.OnceValues(func() (any, error) { return q.ask(e.bench) })
		e.begun[begunKey{key, q.bytes}] = answer
		e.workers <- struct{}{}
		go func() {
			_, _ = answer() // it keeps them
			<-e.workers
		}()
	}
	return answer
}

// add asks a question, with some more parameters and their values. It returns
// the answer if there is one, it is the first to that question, and it has fitted.
func (e *exporter) add(p page, topic string, bytes int, more ...string) any {
	const notWorthAsking = 20_000
	params := maps.Clone(p.params)
	for pair := range slices.Chunk(more, 2) {
		params.Set(pair[0], pair[1])
	}
	key := topic + "?" + params.Encode()
	if e.asked[key] {
		return nil
	}
	hasRoom, q := e.room >= notWorthAsking && e.ctx.Err() == nil, question{topic: topic, params: params, bytes: min(bytes, e.room)}
	if e.isAhead {
		if hasRoom {
			e.begin(key, q)
		}
		return nil
	}
	e.asked[key] = true
	if !hasRoom {
		e.skipped[topic]++
		return nil
	}
	answer, err := e.begin(key, q)()
	if err == nil {
		answer, err = onlyGoSource(answer)
	}
	entry := exportedAnswer{topic, params.Encode(), encodeAnswer(answer, err)}
	size := len(encodeAnswer(entry, nil)) + 1
	if size > e.room {
		e.skipped[topic]++
		return nil
	}
	e.room, e.Answers = e.room-size, append(e.Answers, entry)
	if err != nil {
		return nil
	}
	return answer
}

// onlyGoSource keeps the source of other languages out of a file that is passed on.
// Nothing there shows that the lines are a function's, and not a stranger's pick of a settings.py.
func onlyGoSource(answer any) (any, error) {
	isOther := func(path string) bool { return path != "" && filepath.Ext(path) != ".go" && filepath.Ext(path) != ".s" }
	switch answer := answer.(type) {
	case *workbench.Listing:
		if isOther(answer.Path) || isOther(answer.OldPath) {
			return nil, errors.New("a report quotes only Go source; hotpath view on the profile itself shows this")
		}
	case *workbench.Findings:
		for i := range answer.After.Findings {
			if f := &answer.After.Findings[i]; isOther(f.QuotedFrom) {
				f.Code, f.QuotedFrom = nil, ""
			}
		}
	}
	return answer, nil
}

// share returns how many bytes an answer may take on a page, of so many on the main one.
func (p page) share(bytes int) int {
	if p.isMain {
		return bytes
	}
	return bytes / 4
}

func (e *exporter) addFlame(p page, bytes int, more ...string) {
	const pixels = 100_000 // there is no server to ask for more when the reader zooms
	if flame, ok := e.add(p, "flame", p.share(bytes), append(more, "px", strconv.Itoa(pixels))...).(*workbench.Flame); ok && flame.Cut {
		cut := 1.0 / pixels
		if flame.Full {
			cut = slices.Min(flame.Size.All) / flame.Size.All[0]
		}
		if p.isMain && len(more) == 0 {
			e.firstCut = cut
		} else {
			e.otherCut = max(e.otherCut, cut)
		}
	}
}

func (e *exporter) addRequests(p page) {
	requests, ok := e.add(p, "requests", 0).(*workbench.Requests)
	if !ok {
		return
	}
	for _, d := range slices.Concat(requests.After.Doings, cmp.Or(requests.Before, new(workbench.Traced)).Doings) {
		e.addFile(d.QuotedFrom)
	}
}

func (e *exporter) addPictures(p page) {
	e.addFlame(p, 1_200_000)
	e.add(p, "top", p.share(answerBytes))
	e.add(p, "graph", 0)
}

// hottest names the functions with the most flat cost, and the user's own with the most cum.
func (e *exporter) hottest(p page, count int) (names []string) {
	q, _ := parseQuery(p.params)
	q.Granularity = ""
	if e.ctx.Err() != nil {
		return nil
	}
	top, err := e.bench.Top(q, 500)
	if err != nil {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(top.Rows), func(r workbench.Row) bool { return !r.Name.Own })
	slices.SortStableFunc(own, func(a, b workbench.Row) int { return cmp.Compare(b.Cum.Size(), a.Cum.Size()) })
	for i := range top.Rows {
		for _, rows := range [][]workbench.Row{own, top.Rows} {
			if i < len(rows) && len(names) < count && !slices.Contains(names, rows[i].Name.ID) {
				names = append(names, rows[i].Name.ID)
			}
		}
	}
	return names
}

const hotFunctions = 30

func (e *exporter) addSources(p page, findings *workbench.Findings) {
	const hotFindings = 10
	names := []string{""} // what the view shows with nothing selected
	if findings != nil {
		for _, f := range findings.After.Findings[:min(len(findings.After.Findings), hotFindings)] {
			names = append(names, f.Function)
		}
	}
	for _, name := range append(names, e.hottest(p, hotFunctions)...) {
		e.addSource(p, name)
	}
}

func (e *exporter) addSource(p page, name string) {
	l, ok := e.add(p, "source", 0, "sel", name).(*workbench.Listing)
	if !ok {
		return
	}
	e.addFile(l.OldPath)
	if l.Path != "" {
		e.addFile(l.Path)
		e.add(p, "notes", 0, "sel", l.Name.ID)
	}
}

func (e *exporter) addCalls(p page, name string) {
	e.add(p, "flame", 12_000, "sel", name, "side", "callers", "px", "200")
	e.add(p, "flame", 12_000, "sel", name, "side", "callees", "px", "200")
}

// addLinks adds what each finding leads to, which is on the page of its largest share.
func (e *exporter) addLinks(pages []page, findings []workbench.Finding) {
	for _, f := range findings {
		leading := f.Leading()
		i := slices.IndexFunc(pages, func(p page) bool {
			return p.params.Get("p") == leading.Profile && p.params.Get("si") == leading.Type
		})
		p := pages[max(i, 0)]
		e.addPictures(p)
		e.addSource(p, f.Function)
		e.addCalls(p, f.Function)
	}
}

func (e *exporter) addFile(path string) {
	if path != "" && !slices.Contains(e.Files, path) {
		e.Files, e.room = append(e.Files, path), e.room-len(encodeAnswer(path, nil))-1
	}
}

func (e *exporter) addDetails(p page) {
	e.addFlame(p, 500_000, "inv", "1")
	for _, granularity := range []string{"functions", "lines", "files", "packages"} {
		if granularity != cmp.Or(p.params.Get("g"), "functions") {
			e.add(p, "top", p.share(answerBytes)/4, "g", granularity)
		}
	}
	if p.isDefault && p.params.Get("g") == "" {
		for _, name := range e.hottest(p, hotFunctions) {
			e.addCalls(p, name)
		}
	}
}

func (e *exporter) describeRest() {
	e.LeftOut = []string{
		"new filters, labels, collapsed recursion and assembly",
		fmt.Sprintf("the source, callers and callees of all but the findings and the %d hottest functions", hotFunctions),
		"all but the costliest rows of long tables",
		"source from outside the project",
	}
	if e.firstCut > 0 {
		e.LeftOut = append(e.LeftOut, fmt.Sprintf("frames below %.3g%% in the first flame graph", 100*e.firstCut))
	}
	if e.otherCut > 0 {
		e.LeftOut = append(e.LeftOut, fmt.Sprintf("frames below %.3g%% in some further flame graphs", 100*e.otherCut))
	}
	var parts []string
	for _, topic := range slices.Sorted(maps.Keys(e.skipped)) {
		parts = append(parts, fmt.Sprintf("%d of %s", e.skipped[topic], topic))
	}
	if parts != nil {
		e.LeftOut = append(e.LeftOut, "further views that did not fit in 5 MB ("+strings.Join(parts, ", ")+")")
	}
}
