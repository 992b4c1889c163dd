package zoo

import "strings"

func isYes(answer string) bool {
	return strings.ToLower(answer) == "yes" || strings.ToLower(answer) == "true" // want
}

func isYesTrimmed(answer string) bool {
	if strings.ToLower(answer) == "yes" {
		return true
	}
	answer = strings.TrimSpace(answer)
	return strings.ToLower(answer) == "yes"
}

func eitherWay(answer string, isQuiet bool) string {
	if isQuiet {
		return strings.ToLower(answer)
	}
	return strings.ToLower(answer) + "!"
}
