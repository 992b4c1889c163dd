package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/gunzip"
	"example.com/hotpath/internal/profile/limit"
)

// A content is an input without its layers of compression, each of which is bounded.
type content struct {
	*layer
	size       limit.Size
	packed     *layer   // the input as it came
	original   rewinder // to check for a bomb; nil if there is no need
	hasTrailer bool     // a layer was followed by something else
}

// unpack takes off gzip and zstd. A second layer is the work of a proxy, or of
// gzip run on a .pb.gz file.
func unpack(r io.Reader, size limit.Size, inflater *gunzip.Reader) (*content, error) {
	const maxLayers = 4

	c := &content{size: size}
	c.layer = c.newLayer(size.Reader(r, "it is"))
	c.packed = c.layer
	for range maxLayers + 1 {
		switch {
		case bytes.HasPrefix(c.head, []byte(gunzip.Magic)):
			inflater.Reset(c.layer)
			r, inflater = inflater, new(gunzip.Reader)
		case isZstd(c.head):
			var err error
			if r, err = newZstdReader(c.layer); err != nil {
				return nil, err
			}
		default:
			return c, nil
		}
		c.layer = c.newLayer(size.Reader(r, "it inflates to"))
	}
	return nil, errors.New("it is compressed over and over; inflate it first")
}

func (c *content) Read(buffer []byte) (int, error) {
	const large = 16 << 20
	if c.original != nil && c.count > large && c.isDense() {
		if err := c.checkForBomb(); err != nil {
			c.err = err
		}
	}
	return c.layer.Read(buffer)
}

// isDense reports whether the content so far is compressed better than protobuf profiles ever are.
func (c *content) isDense() bool { return c.count > 32*c.packed.count }

// checkForBomb inflates the input once more without keeping any of it, so that
// one which is past the limit is refused before it has filled the memory.
func (c *content) checkForBomb() error {
	again, ok := c.original.rewind()
	c.original = nil
	if !ok {
		return nil
	}
	trial, err := unpack(again, c.size, new(gunzip.Reader))
	if err == nil && !isText(c.head) {
		err = profile.CheckSize(whileDense{trial, c.count}, c.size)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, whileDense{trial, c.count})
	}
	if past, ok := errors.AsType[*limit.Error](err); ok {
		return past
	}
	return nil // any other error comes again in its turn
}

// A whileDense ends where the content, after its first bytes, is no longer dense.
type whileDense struct {
	content *content
	first   int64
}

func (d whileDense) Read(buffer []byte) (int, error) {
	if d.content.count > d.first && !d.content.isDense() {
		return 0, io.EOF
	}
	return d.content.Read(buffer)
}

// explain returns why the reading broke off, if it did, as that may be all that is wrong.
func (c *content) explain(otherwise error) error {
	if c.err != nil && !errors.Is(c.err, io.EOF) {
		return readError(c.err)
	}
	return otherwise
}

// readError adds the next step to the errors of decompressing.
func readError(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return profile.ErrCutShort
	case errors.Is(err, errZstd):
		return fmt.Errorf("the profile cannot be read: %w; try unpacking it with zstd -d", err)
	case errors.Is(err, gunzip.ErrCorrupt), errors.Is(err, gunzip.ErrHeader), errors.Is(err, gunzip.ErrChecksum):
		return fmt.Errorf("the profile is damaged: %w; record or copy it again", err)
	}
	return err
}

// A layer is a stream that shows its head, and keeps its first error.
type layer struct {
	head  []byte
	count int64 // of the bytes delivered
	err   error

	source io.Reader
	owner  *content
}

func (c *content) newLayer(source io.Reader) *layer {
	l := &layer{source: source, owner: c}
	head := make([]byte, headLength)
	n, _ := io.ReadFull(l, head) // the error stays in l
	l.head, l.count = head[:n], 0
	return l
}

func (l *layer) Read(buffer []byte) (n int, err error) {
	switch {
	case l.count < int64(len(l.head)):
		n = copy(buffer, l.head[l.count:])
	case l.err != nil:
		return 0, l.err
	default:
		if n, l.err = l.source.Read(buffer); errors.Is(l.err, gunzip.ErrTrailing) {
			l.owner.hasTrailer, l.err = true, io.EOF
		}
	}
	l.count += int64(n)
	return n, nil
}
