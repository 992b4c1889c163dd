package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile/query"
)

// settingsByParameter has the options that an address can hold, under pprof's names for them.
func settingsByParameter() map[string]string {
	return map[string]string{
		"si": "sample_index", "g": "granularity", "sort": "sort", "rel": "relative_percentages",
		"f": "focus", "i": "ignore", "h": "hide", "s": "show", "sf": "show_from", "prunefrom": "prune_from",
		"tf": "tagfocus", "ti": "tagignore", "tagroot": "tagroot", "tagleaf": "tagleaf",
		"noinlines": "noinlines", "showcolumns": "showcolumns", "intel": "intel_syntax", "divide": "divide_by",
		"n": "nodecount", "nf": "nodefraction", "ef": "edgefraction", "trim": "trim",
	}
}

func parseQuery(params url.Values) (workbench.Query, error) {
	q := workbench.Query{
		Profile: params.Get("p"), Options: query.Defaults(), Scale: workbench.Scale(params.Get("scale")),
		Search: params.Get("q"), Selected: params.Get("sel"), Key: params.Get("key"),
	}
	q.Line, _ = strconv.ParseInt(params.Get("line"), 10, 32) // negative if only the base has it
	if err := json.Unmarshal([]byte(cmp.Or(params.Get("rows"), "null")), &q.Rows); err != nil {
		return q, errors.New("the filters in this address are damaged; clear them, or copy the whole address again")
	}
	for parameter, name := range settingsByParameter() {
		if value := params.Get(parameter); value != "" {
			setting, _ := q.Setting(name)
			if err := setting.Set(value); err != nil {
				return q, err
			}
		}
	}
	return q, nil
}

// encodeQuery is the reverse of parseQuery, for the data that a query is about.
func encodeQuery(q workbench.Query) url.Values {
	params, defaults := url.Values{}, query.Defaults()
	set := func(parameter, value string) {
		if value != "" {
			params.Set(parameter, value)
		}
	}
	for parameter, name := range settingsByParameter() {
		setting, _ := q.Setting(name)
		if usual, _ := defaults.Setting(name); setting.String() != usual.String() {
			set(parameter, setting.String())
		}
	}
	if len(q.Rows) > 0 {
		set("rows", string(encodeAnswer(q.Rows, nil)))
	}
	set("p", q.Profile)
	set("scale", string(q.Scale))
	return params
}

func number(params url.Values, name string, otherwise int) int {
	if n, err := strconv.Atoi(params.Get(name)); err == nil && n >= 0 {
		return n
	}
	return otherwise
}

// parseRange reads two times in milliseconds, with a dash between them, or "".
func parseRange(text string) (r workbench.Range, err error) {
	if text == "" {
		return r, nil
	}
	if _, err := fmt.Sscanf(text, "%d-%d", &r.From, &r.To); err != nil || r.From < 0 || r.To <= r.From {
		return r, fmt.Errorf("%.40q is not a range of time", text)
	}
	return r, nil
}

// A question is a request for the data of a view.
type question struct {
	topic   string
	params  url.Values
	bytes   int  // about the most that the answer may take
	consent bool // the user has pressed a button for it
}

func (k question) ask(w *workbench.Workbench) (answer any, err error) {
	defer func() { // one view must not take the others with it, least of all in an incident
		if cause := recover(); cause != nil {
			answer, err = nil, fmt.Errorf("this view met a bug in hotpath (%v); the others may still work", cause)
		}
	}()
	q, err := parseQuery(k.params)
	if err != nil {
		return nil, err
	}
	switch k.topic {
	case "flame":
		return w.Flame(q, k.flameOptions())
	case "top":
		const rowBytes, sortOrders, mostRows = 400, 4, 500
		return w.Top(q, min(k.bytes/rowBytes/sortOrders, mostRows))
	case "graph":
		return w.Graph(q)
	case "source":
		return w.Source(q)
	case "line":
		return w.LineDetail(q)
	case "notes":
		return w.Notes(q, k.consent)
	case "findings":
		return w.Findings(q)
	case "requests":
		return w.Requests()
	case "labels":
		return w.Labels(q)
	case "timeline":
		zoom, err := parseRange(k.params.Get("tz"))
		if err != nil {
			return nil, err
		}
		return w.Timeline(zoom)
	case "goroutines":
		return w.Goroutines(q, workbench.GoroutineOptions{
			State: k.params.Get("state"), Wait: k.params.Get("wait"), Bytes: k.bytes,
		})
	}
	return nil, errNoSuchTopic
}

func (k question) flameOptions() workbench.FlameOptions {
	const usualPixels, mostPixels = 2000, 1 << 20
	side := k.params.Get("side")
	return workbench.FlameOptions{
		Inverted:  k.params.Get("inv") != "" || side == "callers",
		Collapsed: k.params.Get("rec") != "", FromSelected: side != "",
		Zoom:   strings.FieldsFunc(k.params.Get("z"), func(r rune) bool { return r == '.' }),
		Width:  workbench.Width(k.params.Get("w")),
		Pixels: min(cmp.Or(number(k.params, "px", 0), usualPixels), mostPixels), Bytes: k.bytes,
	}
}
