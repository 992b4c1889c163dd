package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
)

func writeAll(w io.Writer, lines []string) (int, error) {
	for i, line := range lines {
		if line == "" {
			return i, errors.New("empty line")
		}
		if _, err := fmt.Fprintln(w, line); err != nil {
			return 0, fmt.Errorf("writing: %w", err)
		}
	}
	return len(lines), nil
}

func writeNumber(w io.Writer, n int) { io.WriteString(w, strconv.Itoa(n)) }

func writeNumbers(w io.Writer, numbers []int) {
	for _, n := range numbers {
		writeNumber(w, n)
	}
}

func Export(lines []string, numbers []int) (string, int, error) {
	var out strings.Builder
	n, err := writeAll(&out, lines)
	writeNumbers(&out, numbers)
	return out.String(), n, err
}

func missWaits(w io.Writer, lines chan string) {
	for line := range lines {
		io.WriteString(w, line)
	}
}

func missSeeks(f *os.File, lines []string) {
	for _, line := range lines {
		f.Seek(0, 0)
		f.WriteString(line)
	}
}

type report struct{ out io.Writer }

func (r *report) separate() { r.out.Write(nil) }

func missAlsoInMethod(r *report, lines []string) {
	for _, line := range lines {
		io.WriteString(r.out, line)
		r.separate()
	}
}

func missOnlyStrings(w io.StringWriter, lines []string) {
	for _, line := range lines {
		w.WriteString(line)
	}
}

func export(w io.Writer, rows []string) (err error) {
	for _, row := range rows {
		if row == "" {
			err = errors.New("an empty row")
			break
		}
		if _, err = io.WriteString(w, row); err != nil {
			return err
		}
	}
	return err
}

func EarlierError(rows []string) (string, error) {
	var out bytes.Buffer
	err := export(&out, rows)
	return out.String(), err
}

func sumBytes(r io.Reader) (sum int) {
	one := make([]byte, 1)
	for {
		if _, err := io.ReadFull(r, one); err != nil {
			return sum
		}
		sum += int(one[0])
	}
}

func SumBytes(s string) int { return sumBytes(strings.NewReader(s)) }

func missReadsOn(r io.Reader) []byte {
	one := make([]byte, 1)
	for one[0] != ',' {
		if _, err := r.Read(one); err != nil {
			break
		}
	}
	rest, _ := io.ReadAll(r)
	return rest
}

// Package fmt drops the character after a value, unless the reader can take it back.
func scanNumbers(r io.Reader) (numbers []int) {
	for i := 0; i < 8; i++ {
		var n int
		if _, err := fmt.Fscanf(r, "%d", &n); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

type plainReader struct{ io.Reader }

func Scanned(s string) (fromFile, fromString []int) {
	s = "1\n2\n" + s
	return scanNumbers(plainReader{strings.NewReader(s)}), scanNumbers(strings.NewReader(s))
}

func scanSum(r plainReader) (sum int) {
	for i := 0; i < 8; i++ {
		var n int
		fmt.Fscan(r, &n)
		sum += n
	}
	return sum
}

func ScannedSum(s string) int { return scanSum(plainReader{strings.NewReader("1,2," + s)}) }

type segment struct{ out io.Writer }

type roller struct{ current, spare *segment }

func (r *roller) roll() { r.current, r.spare = r.spare, r.current }

func missRolled(r *roller, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(r.current.out, line)
		r.roll()
	}
}

func Rolled(lines []string) (even, odd string) {
	var a, b bytes.Buffer
	missRolled(&roller{&segment{&a}, &segment{&b}}, lines)
	return a.String(), b.String()
}

type tracer struct{ out io.Writer }

func missGuarded(t *tracer, lines []string) {
	for _, line := range lines {
		if t != nil {
			io.WriteString(t.out, line)
		}
	}
}

type failing struct{}

func (failing) Write([]byte) (int, error) { return 0, errors.New("full") }

func bestEffort(w io.Writer, numbers []int) (sum int, err error) {
	for _, n := range numbers {
		fmt.Fprintln(w, n)
		sum += n
	}
	return sum, nil
}

func BestEffort(numbers []int) (int, error) { return bestEffort(failing{}, numbers) }

func writeRow(w io.Writer, row string) error {
	_, err := io.WriteString(w, row+"\n")
	return err
}

func writeRows(w io.Writer, rows []string) (int, error) {
	for i, row := range rows {
		if err := writeRow(w, row); err != nil {
			return 0, fmt.Errorf("row %d: %w", i, err)
		}
	}
	return len(rows), nil
}

func missHandlerUnlocks(w io.Writer, rows []string, unlock func()) error {
	for i, row := range rows {
		if _, err := io.WriteString(w, row); err != nil {
			unlock()
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	unlock()
	return nil
}

func missBranchUnlocks(w io.Writer, rows []string, unlock func()) {
	for _, row := range rows {
		io.WriteString(w, row)
		if row == "" {
			unlock()
			return
		}
	}
	unlock()
}

func coloured(w io.Writer, row string) {
	if _, ok := w.(*os.File); ok {
		row = "\x1b[1m" + row
	}
	io.WriteString(w, row)
}

func missAsksForType(w io.Writer, rows []string) {
	for _, row := range rows {
		coloured(w, row)
	}
}

func writeFilled(w io.Writer, row string) error {
	if row == "" {
		return errors.New("an empty row")
	}
	_, err := fmt.Fprintln(w, row)
	return err
}

type framed struct{ io.Writer }

func (f framed) WriteString(s string) (int, error) { return fmt.Fprint(f.Writer, len(s), s) }

func missOwnWriteString(f framed, rows []string) {
	for _, row := range rows {
		f.WriteString(row)
		fmt.Fprintln(f)
	}
}

type sticky struct{ err error }

func missErrorInField(s *sticky, w io.Writer, rows []string) error {
	for _, row := range rows {
		if _, s.err = io.WriteString(w, row); s.err != nil {
			return s.err
		}
	}
	return nil
}

type link struct {
	name string
	next *link
}

func writeChain(w io.Writer, l *link) error {
	for ; l != nil; l = l.next {
		if _, err := io.WriteString(w, l.name); err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
	}
	return nil
}

// The loop has moved past its last link when the flush fails.
func ChainFails(name string) bool { return writeChain(failing{}, &link{name: name + "."}) != nil }

func missReturnsTheRest(w io.Writer, rows []string) ([]string, error) {
	for ; len(rows) > 0; rows = rows[1:] {
		if _, err := io.WriteString(w, rows[0]); err != nil {
			return rows, err
		}
	}
	return nil, nil
}

func missSentinel(w io.Writer, rows []string) error {
	for i, row := range rows {
		if _, err := io.WriteString(w, row); err != nil {
			return fmt.Errorf("%w: row %d: %v", io.ErrShortWrite, i, err)
		}
	}
	return nil
}

func missGoesOn(w io.Writer, rows []string) (failed int) {
	for _, row := range rows {
		if _, err := io.WriteString(w, row); err != nil {
			failed++
		}
	}
	return failed
}

func missShadowedResult(w io.Writer, rows []string) (err error) {
	for _, row := range rows {
		if _, err = io.WriteString(w, row); err != nil {
			return
		}
		if _, err := strconv.Atoi(row); errors.Is(err, strconv.ErrRange) {
			return err
		}
	}
	return
}

func missClosesAndBreaks(w io.Writer, rows []string, done func()) {
	for _, row := range rows {
		if row == "" {
			done()
			break
		}
		io.WriteString(w, row)
	}
}

func writeIfOpen(w io.Writer, row string) error {
	_, err := io.WriteString(w, row)
	if errors.Is(err, io.ErrClosedPipe) {
		return nil
	}
	return err
}

func missHelperForgives(w io.Writer, rows []string) error {
	for _, row := range rows {
		if err := writeIfOpen(w, row); err != nil {
			return err
		}
	}
	return nil
}

func missLocks(mu *sync.Mutex, w io.Writer, rows []string) {
	for _, row := range rows {
		mu.Lock()
		io.WriteString(w, row)
		mu.Unlock()
	}
}

type record struct{ name string }

func (r record) Write(w io.Writer) error { return writeFilled(w, r.name) }

func writeRecords(w io.Writer, names []string) error {
	for _, name := range names {
		if _, err := fmt.Fprint(w, "- "); err != nil {
			return err
		}
		r := record{name}
		if err := r.Write(w); err != nil {
			return err
		}
	}
	return nil
}

// The records before the one that the helper refuses are good output.
func Records(names []string) (string, error) {
	var out strings.Builder
	err := writeRecords(&out, append(names, "last", ""))
	return out.String(), err
}

func copyRows(w io.Writer, rows []string) error {
	for _, row := range rows {
		if row == "" {
			return io.EOF
		}
		if _, err := fmt.Fprintln(w, row); err != nil {
			return err
		}
	}
	return nil
}

// The error that means a normal end must not hide that of an earlier write.
func CopyFails(row string) error { return copyRows(failing{}, []string{row + ".", ""}) }

var held int

func hold()    { held++ }
func release() { held-- }

func missReleasesInHandler(w io.Writer, rows []string) error {
	for _, row := range rows {
		hold()
		if _, err := io.WriteString(w, row); err != nil {
			release()
			return err
		}
		release()
	}
	return nil
}

func missTwoHandlers(w io.Writer, rows []string, strict bool) error {
	for _, row := range rows {
		if strict {
			if _, err := io.WriteString(w, row); err != nil {
				panic(err)
			}
		} else if _, err := fmt.Fprintln(w, row); err != nil {
			return err
		}
	}
	return nil
}

func missSometimesHandled(w io.Writer, rows []string, strict bool) error {
	for _, row := range rows {
		if !strict {
			fmt.Fprintln(w, row)
			continue
		}
		if _, err := io.WriteString(w, row); err != nil {
			return err
		}
	}
	return nil
}

type quitter interface{ Fatal(...any) }

type stopper struct{}

func (stopper) Fatal(why ...any) { panic(why) }

func writeOrQuit(w io.Writer, q quitter, rows []string) {
	for _, row := range rows {
		if row == "" {
			q.Fatal("an empty row")
		}
		fmt.Fprintln(w, row)
	}
}

func Quits(row string) (written string) {
	var out strings.Builder
	defer func() { recover(); written = out.String() }()
	writeOrQuit(&out, stopper{}, []string{row + ".", ""})
	return ""
}

var queue []string

func head() string { return queue[0] }

func pop() bool {
	queue = queue[1:]
	return len(queue) > 0
}

func drain(w io.Writer) error {
	for more := true; more; more = pop() {
		if _, err := io.WriteString(w, head()); err != nil {
			return fmt.Errorf("%s: %w", head(), err)
		}
	}
	return nil
}

// The queue is empty when the flush fails.
func DrainFails(row string) bool {
	queue = []string{row + "."}
	return drain(failing{}) != nil
}

func writeTolerantly(w io.Writer, row string) (err error) {
	defer func() { err = nil }()
	if _, err := io.WriteString(w, row); err != nil {
		return err
	}
	return nil
}

func missHelperDefers(w io.Writer, rows []string) error {
	for _, row := range rows {
		if err := writeTolerantly(w, row); err != nil {
			return err
		}
	}
	return nil
}

func missSecondHandlerDiffers(w io.Writer, names []string) error {
	for _, name := range names {
		if _, err := fmt.Fprint(w, "- "); err != nil {
			return nil // the reader has gone
		}
		if err := writeFilled(w, name); err != nil {
			return err
		}
	}
	return nil
}

func missCountShowsFailure(w io.Writer, rows [][]byte) error {
	for _, row := range rows {
		if n, _ := w.Write(row); n < len(row) {
			return io.ErrShortWrite
		}
	}
	return nil
}

func writeCell(w io.Writer, cell string) error {
	_, err := io.WriteString(w, cell)
	return err
}

func missAnotherCallsError(w io.Writer, rows []string, check func() error) error {
	for _, row := range rows {
		if _, err := writeCell(w, row), check(); err != nil {
			return err
		}
	}
	return nil
}

func missFirstHandlerForgives(w io.Writer, rows []string) error {
	for _, row := range rows {
		if _, err := io.WriteString(w, "> "); err != nil {
			return nil
		}
		if _, err := io.WriteString(w, row); err != nil {
			return err
		}
	}
	return nil
}

func writeEnded(w io.Writer, row string) error {
	if _, err := io.WriteString(w, row); err != nil {
		return err
	}
	fmt.Fprintln(w)
	return nil
}

func missHelperDropsSome(w io.Writer, rows []string) error {
	for _, row := range rows {
		if err := writeEnded(w, row); err != nil {
			return err
		}
	}
	return nil
}

func writeOrUndo(w io.Writer, row string) (err error) {
	defer func() {
		if err != nil {
			held--
		}
	}()
	_, err = io.WriteString(w, row)
	return err
}

func missHelperUndoes(w io.Writer, rows []string) error {
	for _, row := range rows {
		if err := writeOrUndo(w, row); err != nil {
			return err
		}
	}
	return nil
}

func missHidesTheError(w io.Writer, rows []string) error {
	for i, row := range rows {
		if _, err := io.WriteString(w, row); err != nil {
			return fmt.Errorf("row %d: %v", i, err)
		}
	}
	return nil
}

type countingFile struct {
	*os.File
	n int
}

func (f *countingFile) Write(p []byte) (int, error) { f.n += len(p); return f.File.Write(p) }

func missPromotedWriteString(f *countingFile, rows []string) {
	for _, row := range rows {
		f.WriteString(row)
	}
}

type encoder struct{ io.Writer }

func missEmbedded(e encoder, rows []string) {
	for _, row := range rows {
		fmt.Fprint(e.Writer, row)
		e.Write([]byte("\n"))
	}
}

func missBareReturns(w io.Writer, rows []string) (err error) {
	for _, row := range rows {
		if _, err = io.WriteString(w, "> "); err != nil {
			return
		}
		if _, e := io.WriteString(w, row); e != nil {
			return
		}
	}
	return
}

func missSameWordsOtherVariable(w io.Writer, rows []string, code int) (int, error) {
	for _, row := range rows {
		if _, err := io.WriteString(w, "> "); err != nil {
			return code, err
		}
		code := 2
		if _, err := io.WriteString(w, row); err != nil {
			return code, err
		}
	}
	return 0, nil
}

type output struct{ to io.Writer }

func missTwoSpellings(s struct{ output }, rows []string) {
	for _, row := range rows {
		io.WriteString(s.to, row)
		io.WriteString(s.output.to, ";")
	}
}
