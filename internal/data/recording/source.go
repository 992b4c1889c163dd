package recording

import (
	"archive/zip"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
)

// KeepSource adds the user's source to what has just been measured, so that it can still be
// judged after an edit. That of a service is looked for around the working folder.
func (r *Recording) KeepSource() {
	var functions []profile.Function
	for _, p := range r.Profiles {
		functions = append(functions, p.Functions...)
	}
	var dirs []string
	for _, p := range r.Packages {
		dirs = append(dirs, cmp.Or(p.ModuleDir, p.Dir))
	}
	if dirs == nil {
		dirs = []string{"."}
	}
	r.Archive = srcfile.Keep(functions, slices.Compact(dirs), r.Sources)
}

// Search returns the options with what the recording knows of its source. r may be nil.
func (r *Recording) Search(options srcfile.Options) srcfile.Options {
	if r == nil {
		return options
	}
	options.Checksums, options.Archive = r.Sources, r.Archive
	if len(r.Packages) > 0 {
		options.BuildDir = r.Packages[0].Dir
	}
	return options
}

// OpenSource reads just what Search needs of the recording in dir. It returns nil if there is none.
func OpenSource(dir string) *Recording {
	m, err := readManifest(dir)
	if err != nil {
		return nil
	}
	m.Archive, _ = readArchive(dir) // the checksums then tell a file that has changed
	return m.Recording
}

// writeArchive names each entry by its path, and gives its names in the profiles as its comment.
func (r *Recording) writeArchive(w io.Writer) error {
	names := map[string][]string{}
	for name, path := range r.Archive.Paths {
		names[path] = append(names[path], name)
	}
	archive := zip.NewWriter(w)
	for _, path := range r.Archive.Files() {
		slices.Sort(names[path])
		header := &zip.FileHeader{Name: strings.TrimPrefix(path, "/"), Comment: strings.Join(names[path], "\n"), Method: zip.Deflate, Modified: r.Time}
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.WriteString(entry, r.Archive.Texts[path])
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// readArchive returns nil for a recording that has none.
func readArchive(dir string) (*srcfile.Archive, error) {
	file, err := member(dir, archiveFile)
	if err != nil {
		return nil, nil //nolint:nilerr,nilnil // it may be removed before a recording is passed on
	}
	room, err := limit.MaxSize()
	if err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	a, left := &srcfile.Archive{Texts: map[string]string{}, Paths: map[string]string{}}, uint64(room)
	for _, entry := range archive.File {
		// Package zip reads no more than an entry says that it has.
		if entry.UncompressedSize64 > left {
			return nil, room.Exceeded("it unpacks to")
		}
		left -= entry.UncompressedSize64
		name := path.Clean("/" + entry.Name)
		if strings.Index(name, ":/") == len("/C") {
			name = name[1:]
		}
		if a.Texts[name], err = readEntry(entry); err != nil {
			return nil, err
		}
		for inProfile := range strings.FieldsFuncSeq(entry.Comment, func(r rune) bool { return r == '\n' }) {
			a.Paths[inProfile] = name
		}
	}
	return a, nil
}

func readEntry(entry *zip.File) (string, error) {
	reader, err := entry.Open()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	text, err := io.ReadAll(reader)
	return string(text), err
}
