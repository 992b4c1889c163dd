package zoo

import "os"

func origin() string {
	name, _ := os.Hostname() // want
	return name
}

var host string

func init() { host, _ = os.Hostname() }
