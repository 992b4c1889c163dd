package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

// An archive unpacks to one folder of files.
type archive struct {
	folder string
	isZip  bool
	time   time.Time
	files  []file
}

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func (a *archive) fileName() string {
	if a.isZip {
		return a.folder + ".zip"
	}
	return a.folder + ".tar.gz"
}

func (a *archive) write(w io.Writer) error {
	if a.isZip {
		return a.writeZip(w)
	}
	return a.writeTar(w)
}

func (a *archive) writeZip(w io.Writer) error {
	zipped := zip.NewWriter(w)
	for _, f := range a.files {
		header := &zip.FileHeader{Name: a.folder + "/" + f.name, Method: zip.Deflate, Modified: a.time}
		header.SetMode(f.mode)
		entry, err := zipped.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return zipped.Close()
}

func (a *archive) writeTar(w io.Writer) error {
	compressed := gzip.NewWriter(w)
	tape := tar.NewWriter(compressed)
	for _, f := range a.files {
		if err := tape.WriteHeader(&tar.Header{Name: a.folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: a.time}); err != nil {
			return err
		}
		if _, err := tape.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(tape.Close(), compressed.Close())
}
