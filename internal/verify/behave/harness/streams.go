package harness

import (
	"io"
	"os"
	"regexp"
)

// streams are the files that take what the package prints and logs.
type streams struct {
	files     [2]*os.File
	originals [2]os.File     // which would be closed if they were collected
	volatile  *regexp.Regexp // what a log has of the time and of the build
}

// divertStreams changes the Files in place, since loggers and variables have taken them as the package started.
func divertStreams(dir string) *streams {
	const volatile = `\d{4}[/-]\d\d[/-]\d\d|\d\d:\d\d:\d\d(\.\d+)?|\d[\d.]*[nµm]?s\b|\.go:\d+|0x[0-9a-f]{6,}`
	s := &streams{volatile: regexp.MustCompile(volatile)}
	for i, stream := range []*os.File{os.Stdout, os.Stderr} {
		file, err := os.CreateTemp(dir, "stream")
		check(err)
		s.files[i], s.originals[i], *stream = file, *stream, *file
	}
	return s
}

// take returns what has gone to each since the last time.
func (s *streams) take() (output [2][]byte) {
	for i, file := range s.files {
		if size, _ := file.Seek(0, io.SeekCurrent); size > 0 {
			output[i] = make([]byte, size)
			_, err := file.ReadAt(output[i], 0)
			check(err)
			_, err = file.Seek(0, io.SeekStart)
			check(err)
		}
	}
	if output[1] != nil {
		output[1] = s.volatile.ReplaceAll(output[1], []byte("…"))
	}
	return output
}
