package cli

import "testing"

func TestTwoFormatsAreAnErrorOfUsage(t *testing.T) {
	if code := errorCode((&formatFlags{json: true, format: "line"}).checkFormat()); code != "usage" {
		t.Errorf("the code is %s", code)
	}
}
