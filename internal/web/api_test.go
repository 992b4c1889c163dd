package web

import (
	"encoding"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/workbench"
)

// The page trusts that an answer has the type which ui/src/api.ts gives it. So each field
// there must be one that Go sends, of the same kind, and optional if Go may leave it out.
func TestThePageKnowsTheAnswersTypes(t *testing.T) {
	text := regexp.MustCompile(`(?s)/\*\*.*?\*/`).ReplaceAllString(string(must(os.ReadFile("../../ui/src/api.ts"))), "")
	c := typeChecker{T: t, declared: map[string]string{}}
	for _, m := range regexp.MustCompile(`(?s)export interface (\w+)(?: extends (\w+))? (\{.*?\n\})`).FindAllStringSubmatch(text, -1) {
		c.declared[m[1]] = strings.TrimPrefix(m[2]+" & "+m[3], " & ")
	}
	for _, m := range regexp.MustCompile(`export type (\w+) = (.*);`).FindAllStringSubmatch(text, -1) {
		c.declared[m[1]] = m[2]
	}
	w := new(workbench.Workbench)
	methods := map[string]any{
		"overview": w.Overview, "findings": w.Findings, "flame": w.Flame, "top": w.Top, "graph": w.Graph, "source": w.Source,
		"line": w.LineDetail, "notes": w.Notes, "labels": w.Labels, "goroutines": w.Goroutines, "timeline": w.Timeline,
		"requests": w.Requests,
	}
	for _, member := range splitOutside(strings.Trim(c.declared["Answers"], "{}"), ';') {
		topic, spelled, _ := strings.Cut(member, ": ")
		c.check(topic, spelled, reflect.TypeOf(methods[topic]).Out(0))
	}
	if c.fields < 100 {
		t.Errorf("only %d fields were compared", c.fields)
	}
}

type typeChecker struct {
	*testing.T
	declared map[string]string
	fields   int
}

func (c *typeChecker) check(path, spelled string, sent reflect.Type) {
	if sent.Kind() == reflect.Pointer {
		sent = sent.Elem()
	}
	kind := sent.Kind()
	isList := kind == reflect.Slice || kind == reflect.Array
	switch alternatives, parts := splitOutside(spelled, '|'), splitOutside(spelled, '&'); {
	case spelled == "string" && sent.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
	case reflect.PointerTo(sent).Implements(reflect.TypeFor[json.Marshaler]()), strings.HasPrefix(spelled, "Pick<"):
	case len(alternatives) > 1:
		c.check(path, alternatives[0], sent)
	case len(parts) > 1:
		for _, part := range parts {
			c.check(path, part, sent)
		}
	case c.declared[spelled] != "":
		c.check(path, c.declared[spelled], sent)
	case strings.HasSuffix(spelled, "[]") && isList:
		c.check(path, strings.TrimSuffix(spelled, "[]"), sent.Elem())
	case spelled[0] == '(' && !strings.HasSuffix(spelled, "[]"):
		c.check(path, spelled[1:len(spelled)-1], sent)
	case spelled[0] == '{' && kind == reflect.Struct:
		c.checkFields(path, spelled[1:len(spelled)-1], sent)
	case spelled[0] == '[' && isList, spelled == "boolean" && kind == reflect.Bool:
	case spelled == "number" && sent.ConvertibleTo(reflect.TypeFor[float64]()):
	case kind == reflect.String && (spelled == "string" || spelled[0] == '"'):
	default:
		c.Errorf("%s is %s in the page, and %v in Go", path, spelled, sent)
	}
}

func (c *typeChecker) checkFields(path, members string, sent reflect.Type) {
	fields := reflect.VisibleFields(sent)
	for _, member := range splitOutside(members, ';') {
		name, spelled, _ := strings.Cut(member, ": ")
		name, isOptional := strings.CutSuffix(name, "?")
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return strings.HasPrefix(f.Tag.Get("json")+",", name+",") })
		switch c.fields++; {
		case name == "atLeast", name == "among": // an offline report works these out in the page
		case path == "overview" && name == "start": // package web adds it
		case i < 0:
			c.Errorf("%s.%s is not sent by %v", path, name, sent)
		case strings.Contains(fields[i].Tag.Get("json"), ",omit") && !isOptional:
			c.Errorf("%s.%s may be left out, and is not optional in the page", path, name)
		default:
			c.check(path+"."+name, spelled, fields[i].Type)
		}
	}
}

// splitOutside splits a type at a separator that is in no brackets.
func splitOutside(text string, separator rune) (parts []string) {
	depth := 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool {
		depth += strings.Count("{[(<", string(r)) - strings.Count("}])>", string(r))
		return depth == 0 && r == separator
	}) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
