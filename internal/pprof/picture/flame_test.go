package picture

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

func sampleFlame() *Flame {
	return &Flame{Frames: []Frame{
		{Name: "all", Width: 1},
		{Name: "main.parse", Group: "main", Depth: 1, Width: 0.75},
		{Name: "strings.NewReplacer", Group: "strings", Depth: 2, Left: 0.25, Width: 0.05},
		{Name: "main.print", Group: "main", Depth: 1, Left: 0.75, Width: 0.01},
	}}
}

// drawnFrames returns one attribute of the rectangle of each frame.
func drawnFrames(svg element, attribute string) []string {
	var values []string
	for _, rect := range svg.all("rect")[1:] {
		values = append(values, rect.attribute(attribute))
	}
	return values
}

func TestFlameWithoutScripts(t *testing.T) {
	svg := parseSVG(t, flameScript, sampleFlame().WriteSVG)
	for attribute, want := range map[string][]string{
		"x":     {"0.00", "0.00", "300.00", "900.00"},
		"y":     {"0", "18", "36", "18"},
		"width": {"1199.00", "899.00", "59.00", "11.00"},
	} {
		if got := drawnFrames(svg, attribute); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", attribute, got, want)
		}
	}
	if got, want := svg.texts("text"), []string{"Flame graph", "all", "main.parse", "string…", ""}; !slices.Equal(got, want) {
		t.Errorf("texts are %q, want %q", got, want)
	}
	if fills := drawnFrames(svg, "fill"); fills[1] != fills[3] || fills[1] == fills[2] {
		t.Errorf("fills %q do not follow the groups", fills)
	}
}

func TestFlameComparison(t *testing.T) {
	f := sampleFlame()
	f.Frames[1].Change, f.Frames[2].Change, f.Frames[3].Change = 0.3, -1, math.NaN()
	var tints []string
	for _, fill := range drawnFrames(parseSVG(t, flameScript, f.WriteSVG), "fill") {
		var red, green, blue int
		if _, err := fmt.Sscanf(fill, "#%02x%02x%02x", &red, &green, &blue); err != nil {
			t.Fatal(err)
		}
		switch {
		case red == green && green == blue:
			tints = append(tints, "grey")
		case red > max(green, blue):
			tints = append(tints, "red")
		case blue > max(red, green):
			tints = append(tints, "blue")
		}
	}
	if want := []string{"grey", "red", "blue", "grey"}; !slices.Equal(tints, want) {
		t.Errorf("got %q, want %q", tints, want)
	}
}

func TestHostileTextInFlame(t *testing.T) {
	for _, text := range hostileTexts() {
		f := &Flame{text, []string{text}, []Frame{{Name: text, Tooltip: text, Group: text, Width: 1}}}
		frame := parseSVG(t, flameScript, f.WriteSVG).all("g")[2]
		if got, want := frame.attribute("data-name"), printable(text, legendLineBytes); got != want {
			t.Errorf("name is %q, want %q", got, want)
		}
	}
}

func TestEmptyFlame(t *testing.T) {
	if frames := drawnFrames(parseSVG(t, flameScript, new(Flame).WriteSVG), "x"); len(frames) > 0 {
		t.Errorf("drew %d frames", len(frames))
	}
}

func TestBadFlame(t *testing.T) {
	for want, frame := range map[string]Frame{
		"depth 2":   {Depth: 2},
		"depth -1":  {Depth: -1},
		"width NaN": {Depth: 1, Width: math.NaN()},
		"left 0.75": {Depth: 1, Left: 0.75, Width: 0.5},
	} {
		err := (&Flame{Frames: []Frame{{Width: 1}, frame}}).WriteSVG(io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
