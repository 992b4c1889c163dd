package input

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// This file tells from the head of an input what it is.

const headLength = 512

var (
	errUnknownFormat = errors.New("this is not a profile in any known format; " +
		"give a pprof profile, a goroutine dump, Go's debug=1 text or folded stacks")
	errPerfData = errors.New("this is perf.data, which can be converted only from a plain file; save it as one first")
)

// isLegacyCPU recognises gperftools' binary format. It begins with the words 0,
// 3 and 0 (1 from Java), of either size and in either byte order.
func isLegacyCPU(head []byte) bool {
	for _, size := range [...]int{4, 8} {
		if len(head) < 3*size {
			continue
		}
		word := func(i int) string { return string(bytes.Trim(head[i*size:][:size], "\x00")) }
		if word(0) == "" && word(1) == "\x03" && (word(2) == "" || word(2) == "\x01") {
			return true
		}
	}
	return false
}

// isText allows for a few control characters, which logs do have.
func isText(head []byte) bool {
	if hasPrefix(head, "\xff\xfe", "\xfe\xff") {
		return true
	}
	controls := 0
	for _, c := range head {
		if c < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", rune(c)) {
			controls++
		}
	}
	return controls <= len(head)/50
}

// refuseForeign returns an error that says what the input is, if it is something
// that people mistake for a profile.
func refuseForeign(head []byte) error {
	page := bytes.ToLower(trimText(head))
	switch {
	case len(head) == 0:
		return errors.New("it is empty; check that the program stopped its profile and closed the file, or that the download worked")
	case hasPrefix(head, "PERFILE2"):
		return errPerfData
	case hasPrefix(page, "<!doctype html", "<html", "<head>"):
		return errors.New("this is an HTML page, such as an index or a login page; " +
			"use the URL of one profile, such as /debug/pprof/heap, with credentials if it needs them")
	case hasPrefix(head, "\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe"), hasPrefix(head, "MZ") && !isText(head):
		return errors.New("this is an executable, not a profile; give a profile after it")
	case hasPrefix(head, "go 1.") && bytes.Contains(head[:min(len(head), 16)], []byte(" trace\x00")):
		return errors.New("this is an execution trace; open it with go tool trace, whose -pprof flag makes profiles from it")
	case hasPrefix(head, "heap_v2/"):
		return errors.New("this is a jemalloc heap profile; convert it with jeprof --collapsed, which writes folded stacks")
	case hasPrefix(head, "\xff\xfe\x1f\x00", "\xef\xbb\xbf\x1f", "\x1f\xef\xbf\xbd"):
		return errors.New("this profile was ruined by being saved as text, as PowerShell's > does; fetch it again with curl -o, or give its URL")
	case hasPrefix(head, "\x28\xb5\x2f\xfd", "\xfd7zXZ\x00", "PK\x03\x04"), len(head) > 262 && hasPrefix(head[257:], "ustar"):
		return errors.New("this is an archive, or is compressed with something other than gzip; unpack it first")
	}
	return nil
}

// refuseText returns the error for text that no parser knows.
func refuseText(head []byte) error {
	switch text := trimText(head); {
	case len(text) == 0:
		return errors.New("it holds only blank lines; check that the program wrote its profile there")
	case hasPrefix(text, "{", "[{"):
		return errors.New("this is JSON, not a profile; if another profiler wrote it, export it in pprof's format or as folded stacks")
	case hasPrefix(text, "goos: ", "Benchmark"):
		return errors.New("these are benchmark results, not a profile; run go test with -cpuprofile FILE to get one")
	}
	return errUnknownFormat
}

func trimText(head []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(head, []byte("\ufeff")))
}

func hasPrefix(head []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) })
}
