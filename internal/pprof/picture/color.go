package picture

import (
	"fmt"
	"math"
)

// plainFill is the fill of boxes that have no heat.
const plainFill = "#f8f8f8"

// inkColor is the colour of borders and arrows: green at a heat of -1, grey at
// 0 and red at 1. It and fillColor give the same values as pprof.
func inkColor(heat float64) string { return heatColor(heat, 1, 0.7) }

// fillColor is a pale inkColor, for the inside of a box.
func fillColor(heat float64) string { return heatColor(heat, 0.1, 0.93) }

func heatColor(heat, saturation, brightness float64) string {
	const greyBelow, spread = 0.2, 0.3

	size := magnitude(heat)
	if size < greyBelow {
		saturation *= size / greyBelow
	}
	// Most heats are small, so a root spreads them over more of the hues.
	lead := brightness
	second := brightness * (1 - float64(saturation*math.Pow(size, spread)))
	blue := brightness * (1 - saturation)
	if heat < 0 {
		return hexColor(second, lead, blue)
	}
	return hexColor(lead, second, blue)
}

// magnitude returns the size of x, at most 1, and 0 for NaN.
func magnitude(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return min(math.Abs(x), 1)
}

func hexColor(red, green, blue float64) string {
	return fmt.Sprintf("#%02x%02x%02x", int(red*255), int(green*255), int(blue*255))
}

// hslColor takes a hue in degrees. Not every SVG viewer knows CSS's hsl().
func hslColor(hue, saturation, lightness float64) string {
	swing := saturation * min(lightness, 1-lightness)
	channel := func(ownHue float64) float64 {
		away := math.Abs(math.Remainder(hue-ownHue, 360))
		return lightness + swing*min(max((90-away)/30, -1), 1)
	}
	return hexColor(channel(0), channel(120), channel(240))
}
