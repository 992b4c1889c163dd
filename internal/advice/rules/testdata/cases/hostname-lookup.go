package cases

import "os"

func Tag(s string) (string, error) {
	host, err := os.Hostname()
	return host + s, err
}
