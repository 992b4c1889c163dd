package zoo

import "io"

func slurp(r io.Reader) []byte {
	data, _ := io.ReadAll(r) // want
	return data
}

func relay(w io.Writer, r io.Reader, buf []byte) {
	io.Copy(w, r) // want
	io.CopyBuffer(w, r, buf)
}
