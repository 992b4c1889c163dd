package input

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/logtext"
)

// This file tells from the head of an input what it is.

const (
	headLength = 512
	httpReply  = "HTTP/"
)

var (
	errUnknownFormat = errors.New("this is not a profile in any known format; " +
		"give a pprof profile, a goroutine dump, Go's debug=1 text or folded stacks")
	errHTTPHeader = errors.New(
		"this begins with the header of an HTTP reply, as curl -i saves it; fetch it again without -i, or give its URL")
	errPerfData = errors.New("this is perf.data, which can be converted only from a plain file; save it as one first")
	errTrace    = errors.New("this is an execution trace, and no profile; give it to hotpath explain, " +
		"or to go tool trace, whose -pprof flag makes profiles from it")
)

func isTrace(head []byte) bool {
	return hasPrefix(head, "go 1.") && bytes.Contains(head[:min(len(head), 16)], []byte(" trace\x00"))
}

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
	text := asUTF8(head)
	return countControls(text) <= len(text)/50
}

// countControls counts the control characters that are not usual in text.
func countControls(head []byte) (count int) {
	for _, c := range head {
		if c < ' ' && !strings.ContainsRune("\t\n\r\f\a\x1b", rune(c)) { // the last two frame a terminal's sequences
			count++
		}
	}
	return count
}

// asUTF8 takes off a byte-order mark, and decodes what it marks.
func asUTF8(head []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head) // a character may be cut at the end
	return text
}

// isMangled recognises binary data that went through a conversion of text. Before
// version 7.4, PowerShell decodes a program's output by the console's code page,
// changes its line ends, and writes UTF-16 or UTF-8.
func isMangled(head []byte) bool {
	text := asUTF8(head)
	if rest, ok := bytes.CutPrefix(text, []byte{0x1f}); ok { // gzip begins with 1f 8b 08
		if _, size := utf8.DecodeRune(rest); hasPrefix(rest[size:], "\b") {
			return true
		}
	}
	if hasPrefix(text, "31\r\n139\r\n8\r\n", "31\n139\n8\n") { // how it prints an array of bytes
		return true
	}
	whole := text[:max(0, len(text)-utf8.UTFMax)]
	isUTF8 := len(bytes.ToValidUTF8(whole, nil)) > len(whole)-utf8.UTFMax
	wasConverted := len(text) != len(head) || bytes.Contains(text, []byte("\r\n")) ||
		bytes.Contains(text, []byte("\ufffd"))
	return !isText(head) && isUTF8 && wasConverted
}

// refuseForeign returns an error that says what the input is, if it is something
// that people mistake for a profile.
func refuseForeign(head []byte) error {
	page := bytes.ToLower(bytes.TrimSpace(asUTF8(head)))
	switch {
	case len(head) == 0:
		return errors.New("it is empty; check that the program stopped its profile and closed the file, or that the download worked")
	case hasPrefix(head, "PERFILE2"):
		return errPerfData
	case hasPrefix(page, "<") &&
		logtext.ContainsAny(string(page), "<!doctype html", "<html", "<head>",
			"<body", "<title>", "<a href=", "<h1>", "<script"):
		return errors.New("this is an HTML page, such as an index or a login page; " +
			"use the URL of one profile, such as /debug/pprof/heap, with credentials if it needs them")
	case hasPrefix(head, "\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe"),
		hasPrefix(head, "MZ") && !isText(head):
		return errors.New("this is an executable, not a profile; give a profile after it")
	case hasPrefix(page, "heap_v2/"):
		return errors.New("this is a jemalloc heap profile; convert it with jeprof --collapsed, which writes folded stacks")
	case hasPrefix(head, "\xfd7zXZ\x00", "PK\x03\x04", "7z\xbc\xaf", "\x04\x22\x4d\x18"),
		!isText(head) && hasPrefix(head, "BZh"),
		len(head) > 262 && hasPrefix(head[257:], "ustar"):
		return errors.New("this is an archive, or is compressed with something other than gzip or zstd; unpack it first")
	case hasPrefix(head, "FLR\x00"):
		return errors.New("this is a Java Flight Recorder file; convert it to pprof's format or to folded stacks")
	case hasPrefix(head, httpReply) && !isText(head):
		return errHTTPHeader
	case isMangled(head):
		return errors.New("this profile was ruined by being saved as text, as PowerShell's > does; fetch it again with curl -o, or give its URL")
	}
	return nil
}

// refuseText returns the error for text that no parser knows.
func refuseText(text string) error {
	text = strings.TrimSpace(text)
	switch head := []byte(text[:min(len(text), headLength)]); {
	case text == "":
		return errors.New("it holds only blank lines; check that the program wrote its profile there")
	case hasPrefix(head, "{") &&
		logtext.ContainsAny(string(head), `"resourceProfiles"`, `"resource_profiles"`, `"dictionary"`):
		return profile.ErrOpenTelemetry
	case hasPrefix(head, "{", "[{"):
		return errors.New("this is JSON, not a profile; if another profiler wrote it, export it in pprof's format or as folded stacks")
	case hasPrefix(head, httpReply):
		return errHTTPHeader
	case hasPrefix(head, "goos: ", "Benchmark"):
		return errors.New("these are benchmark results, not a profile; run go test with -cpuprofile FILE to get one")
	}
	return errUnknownFormat
}

// refuseUnknown returns the error for what nothing has recognised. It quotes
// none of it, as a file of one line may well be a token.
func refuseUnknown(head []byte) error {
	if len(head) < headLength && isText(head) && !bytes.Contains(bytes.TrimSpace(asUTF8(head)), []byte("\n")) {
		return errors.New("this is not a profile in any known format, but one line of text; " +
			"read it, as it may be a server's error that was saved in place of the profile")
	}
	return errUnknownFormat
}

func hasPrefix(head []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) })
}
