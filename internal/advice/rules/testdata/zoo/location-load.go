package zoo

import (
	"sync"
	"time"
)

func inParis(t time.Time) time.Time {
	paris, err := time.LoadLocation("Europe/Paris") // want
	if err != nil {
		return t
	}
	return t.In(paris)
}

var zones sync.Map

func Zone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, _ := time.LoadLocation(name)
	zones.Store(name, zone)
	return zone
}
