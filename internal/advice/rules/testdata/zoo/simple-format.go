package zoo

import (
	"fmt"
	"time"
)

func cacheKey(user string, id int) string {
	return fmt.Sprintf("%s:%d", user, id) // want
}

func padded(id int, d time.Duration) string {
	return fmt.Sprintf("%08d %v", id, d) // want
}

func withMethod(err error) string { return fmt.Sprintf("%v", err) }

func ofAnything(v any) string { return fmt.Sprint(v) }

func anError(id int) error { return fmt.Errorf("no %d", id) }
