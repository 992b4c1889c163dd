package load

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// randomResponse is a valid response, in one of the many ways to write one.
func randomResponse(random *rand.Rand, toHead bool) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	version, status := pick("1.1", "1.1", "1.0"), pick("200 OK", "200 ", "204 No Content", "304 Not Modified", "503 Try Later")
	head := "HTTP/" + version + " " + status + "\r\n" +
		pick("", "Connection: close\r\n", "connection: Keep-Alive\r\n", "Connection: x, CLOSE\r\n", "X-Connection: close\r\n") +
		pick("", "Set-Cookie: "+strings.Repeat("x", random.IntN(300))+"\r\n")
	body := strings.Repeat("HTTP/1.1 \r\n", random.IntN(40))
	if version == "1.1" && random.IntN(2) == 0 {
		head += pick("Transfer-Encoding: chunked\r\n", "transfer-encoding:Chunked\r\n")
		var chunks strings.Builder
		for chunk := range slices.Chunk([]byte(body), 1+random.IntN(200)) {
			fmt.Fprintf(&chunks, pick("%x", "%04X", "%x;note=1")+"\r\n%s\r\n", len(chunk), chunk)
		}
		body = chunks.String() + "0\r\n" + pick("", "Checksum: 1\r\n") + "\r\n"
	} else {
		head += fmt.Sprintf(pick("Content-Length: %d\r\n", "CONTENT-LENGTH:  %d \r\n"), len(body))
	}
	if toHead || status[2] == '4' {
		body = ""
	}
	return head + "\r\n" + body
}

func TestRepliesAreReadAsNetHTTPReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		method := []string{http.MethodGet, http.MethodGet, http.MethodHead}[random.IntN(3)]
		toHead := method == http.MethodHead
		text := randomResponse(random, toHead)
		response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), &http.Request{Method: method})
		if err != nil {
			t.Fatal(err)
		}
		length, _ := io.Copy(io.Discard, response.Body)
		response.Body.Close()

		interim := []string{"", "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"}[random.IntN(2)]
		r := bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(interim+text+"next")), 64)
		got, err := readReply(r, toHead)
		rest, _ := io.ReadAll(r)
		if err != nil || got.status != response.StatusCode || got.length != length || got.isLast != response.Close || string(rest) != "next" {
			t.Fatalf("%s %q\ngives %+v, %v and leaves %q; net/http gives %+v", method, text, got, err, rest, response)
		}
		cut := text[:random.IntN(len(text))]
		if _, err := readReply(bufio.NewReaderSize(strings.NewReader(cut), 64), toHead); err == nil || kindOf(err) != Closed {
			t.Fatalf("%q is cut short, and gives %v", cut, err)
		}
	}
}

func TestMalformedReplies(t *testing.T) {
	const chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	for _, text := range []string{
		"HTTP/1.1\r\n\r\n", "HTTP/1.1 2000\r\n\r\n", "HTTP/1.1 099 X\r\n\r\n", "HTTP/2 200\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 99999999999999999999\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab", chunked + "g\r\n", chunked + "1\r\nab\r\n0\r\n\r\n",
	} {
		if _, err := readReply(bufio.NewReader(strings.NewReader(text)), false); kindOf(err) != Malformed {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestPercentilesAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		recorded := newTimes(3)
		all := make([]float64, 1+random.IntN(1<<random.IntN(13)))
		for i := range all {
			d := time.Duration(math.Exp(8 + 16*random.Float64()))
			recorded.add(d)
			all[i] = d.Seconds()
		}
		slices.Sort(all)
		p := recorded.percentiles()
		for thousandths, got := range map[int]float64{500: p.P50, 900: p.P90, 990: p.P99, 999: p.P999, 1000: p.Max} {
			if want := all[int(math.Ceil(float64(len(all)*thousandths)/1000))-1]; got < want || got > want*1.001 {
				t.Errorf("of %d times, percentile %d is %v, and not %v", len(all), thousandths, got, want)
			}
		}
		counted := 0
		for _, b := range recorded.buckets() {
			counted += int(b.Count)
			least, _ := slices.BinarySearch(all, b.UpTo)
			if most, _ := slices.BinarySearch(all, b.UpTo*1.001); counted < least || counted > most {
				t.Errorf("%d times are up to %v s, and not %d", least, b.UpTo, counted)
			}
		}
		if counted != len(all) {
			t.Errorf("the buckets hold %d of %d times", counted, len(all))
		}
	}
}
