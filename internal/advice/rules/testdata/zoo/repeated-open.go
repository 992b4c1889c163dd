package zoo

import "os"

func sizeOfModule() int {
	text, _ := os.ReadFile("go.mod") // want
	return len(text)
}

func firstByte(path string) byte {
	text, _ := os.ReadFile(path)
	return text[0]
}

func Describe(path string) (byte, int) {
	first := firstByte(path)
	text, _ := os.ReadFile(path) // want
	return first, len(text)
}

func Either(path string, isShort bool) int {
	if isShort {
		return int(firstByte(path))
	}
	text, _ := os.ReadFile(path)
	return len(text)
}
