package zoo

import "math"

func simpleMath(x float64, a, b int) float64 {
	squared := math.Pow(x, 2)                 // want
	scale := math.Pow(10, float64(a))         // want
	least := math.Min(float64(a), float64(b)) // want
	return squared + scale + least
}

func realMath(x, y float64) float64 {
	return math.Pow(x, 2.5) + math.Pow(10, y) + math.Min(x, 1) + math.Mod(float64(int(x)), 0.5)
}
