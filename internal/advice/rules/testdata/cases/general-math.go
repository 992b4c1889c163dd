package cases

import "math"

func Distance(a, b float64) float64 { return math.Sqrt(math.Pow(a-b, 2) + math.Pow(b, 2.0)) }

func MissCube(x float64) float64 { return math.Pow(x, 3) }

func MissPower(n int) float64 { return math.Pow(10, float64(n)) }
