package zoo

import "fmt"

func scannedPoint(text string) (x, y int, err error) {
	_, err = fmt.Sscanf(text, "%d,%d", &x, &y) // want
	return x, y, err
}

func printedPoint(x, y int) string { return fmt.Sprint(x, y) }
