package cli

import (
	"os"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/sys/proc"
)

func TestMain(m *testing.M) {
	proc.ServeAsKeeper()
	os.Setenv(recording.CacheVariable, "off") // no test may write to the user's own cache
	m.Run()
}
