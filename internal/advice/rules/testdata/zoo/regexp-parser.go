package zoo

import "regexp"

var setting = regexp.MustCompile(`(\w+)(\d+),(\w+)$`)

func parseSetting(line string) []string {
	return setting.FindStringSubmatch(line) // want
}

func Groups(pattern, line string) []string {
	return regexp.MustCompile(pattern).FindStringSubmatch(line)
}
