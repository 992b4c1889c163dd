package cli

import (
	"os"
	"testing"

	"example.com/hotpath/internal/child"
	"example.com/hotpath/internal/recording"
)

func TestMain(m *testing.M) {
	child.ServeAsKeeper()
	os.Setenv(recording.CacheVariable, "off") // no test may write to the user's own cache
	m.Run()
}
