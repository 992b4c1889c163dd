//go:build unix

package ab

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/sys/notice"
)

func TestEachLaterCommandIsJudgedAgainstTheFirst(t *testing.T) {
	for workload, runs := range map[Command]int{{WarmUp: 2, Runs: 7}: 7, {}: 5} { // the budget is spent at once
		t.Chdir(t.TempDir())
		variants := []*Variant{{Line: "echo a >>log"}, {Line: "echo b >>log"}, {Line: "echo c >>log"}}
		for _, v := range variants {
			t.Cleanup(v.Close)
		}
		result, err := Compare(t.Context(), workload, variants, Options{Budget: time.Nanosecond}, notice.Quiet())
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Rows) != 8 || result.Old != variants[0].Line || result.New != variants[1].Line {
			t.Fatalf("got %+v", result.Report)
		}
		for i, row := range result.Rows {
			unit := []string{"wall-sec", "user-sec", "system-sec", "peak-bytes"}[i/2]
			if row.Unit.Name != unit || row.Name != variants[1+i%2].Line || row.Old.Runs != runs || row.New.Runs != runs {
				t.Errorf("row %d is %+v", i, row)
			}
		}
		log, _ := os.ReadFile("log")
		order := strings.Fields(string(log))
		for round := range slices.Chunk(order, 3) {
			if slices.Sort(round); !slices.Equal(round, []string{"a", "b", "c"}) {
				t.Errorf("a round has %v", round)
			}
		}
		if len(order) != 3*(workload.WarmUp+runs) {
			t.Errorf("%+v made %d runs", workload, len(order))
		}
	}
}
