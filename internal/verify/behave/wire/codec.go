package wire

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
)

// A Message can be sent. Its one method both writes and reads, so that the two cannot disagree.
// Package gob would do, but it takes most of the time of a small case.
type Message interface{ code(*codec) }

// Encode returns a message with its length before it.
func Encode(m Message) []byte {
	c := codec{out: make([]byte, 4, 512)}
	m.code(&c)
	binary.LittleEndian.PutUint32(c.out, uint32(len(c.out)-4))
	return c.out
}

// Read fills in the next message.
func Read(r io.Reader, m Message) error {
	var length [4]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return err
	}
	data := make([]byte, binary.LittleEndian.Uint32(length[:]))
	if _, err := io.ReadFull(r, data); err != nil {
		return err
	}
	c := codec{isReading: true, in: data, text: string(data)}
	if m.code(&c); c.isBroken || c.at != len(data) {
		return errors.New("a message is damaged")
	}
	return nil
}

type codec struct {
	out []byte

	isReading, isBroken bool
	in                  []byte
	text                string // the same, for strings to be cut from
	at                  int
}

func number[T ~int | ~uint | ~int64 | ~uint8 | ~uint32 | ~uint64](c *codec, n *T) {
	if !c.isReading {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.in[c.at:])
	*n, c.at, c.isBroken = T(value), c.at+max(size, 0), c.isBroken || size <= 0
}

// length is that of something whose parts take a byte or more.
func (c *codec) length(n int) int {
	if number(c, &n); c.isReading && uint(n) > uint(len(c.in)-c.at) {
		c.isBroken = true
		return 0
	}
	return n
}

func (c *codec) flags(flags ...*bool) {
	for _, flag := range flags {
		var n uint8
		if *flag {
			n = 1
		}
		if number(c, &n); c.isReading {
			*flag = n != 0
		}
	}
}

func (c *codec) strings(strings ...*string) {
	for _, s := range strings {
		if n := c.length(len(*s)); c.isReading {
			*s, c.at = c.text[c.at:c.at+n], c.at+n
		} else {
			c.out = append(c.out, *s...)
		}
	}
}

func list[S ~[]T, T any](c *codec, items *S, code func(*T, *codec)) {
	if n := c.length(len(*items)); c.isReading && n > 0 {
		*items = make(S, n)
	}
	for i := range *items {
		code(&(*items)[i], c)
	}
}

func table[T any](c *codec, items *map[string]*T, code func(*T, *codec)) {
	keys := slices.Collect(maps.Keys(*items))
	list(c, &keys, func(key *string, c *codec) {
		if *items == nil {
			*items = map[string]*T{}
		}
		if c.strings(key); c.isReading {
			(*items)[*key] = new(T)
		}
		code((*items)[*key], c)
	})
}

// rare is for what is seldom sent, and has no text of the user's data.
func (c *codec) rare(pointer any) {
	data, err := json.Marshal(pointer)
	text := string(data)
	if c.strings(&text); c.isReading {
		err = json.Unmarshal([]byte(text), pointer)
	}
	c.isBroken = c.isBroken || err != nil
}

func (s *Schema) code(c *codec) { c.rare(s) }
func (h *Hit) code(c *codec)    { number(c, h) }
func (l *Leaf) code(c *codec)   { c.strings(&l.Expr, &l.Want) }
func (s *Case) code(c *codec)   { list(c, s, (*Step).code) }

func (s *Setup) code(c *codec) {
	c.rare(s)
	table(c, &s.Pinned, (*Step).code)
}

// code has only what it takes to make a type that neither side declares.
func (t *Type) code(c *codec) {
	c.strings(&t.Name, &t.Package, &t.Elem, &t.Key)
	number(c, &t.Kind)
	number(c, &t.Bits)
	number(c, &t.Len)
	list(c, &t.Fields, func(f *Field, c *codec) {
		c.strings(&f.Name, &f.Type, &f.Tag)
		c.flags(&f.Exported, &f.Embedded)
	})
}

func (v *Value) code(c *codec) {
	number(c, &v.Form)
	number(c, &v.Bits)
	number(c, &v.Index)
	c.strings(&v.Type, &v.Field, &v.Text)
	list(c, &v.Elems, (*Value).code)
}

func (s *Step) code(c *codec) {
	number(c, &s.ID)
	number(c, &s.Op)
	c.strings(&s.Name)
	list(c, &s.Args, (*Value).code)
}

func (b *Batch) code(c *codec) {
	list(c, &b.Cases, (*Case).code)
	table(c, &b.Types, (*Type).code)
	number(c, &b.Limit)
	c.flags(&b.Verbose, &b.Buffered, &b.Audit, &b.Racing)
}

func (f *Facet) code(c *codec) {
	number(c, &f.Step)
	number(c, &f.Part)
	number(c, &f.Index)
	number(c, &f.Sum)
	number(c, &f.Bag)
	c.strings(&f.Name, &f.Text)
	list(c, &f.Leaves, (*Leaf).code)
}

func (o *Outcome) code(c *codec) {
	list(c, &o.Facets, (*Facet).code)
	list(c, &o.Hits, (*Hit).code)
	number(c, &o.Path)
	number(c, &o.Elapsed)
	number(c, &o.Allocated)
	c.strings(&o.Died)
}

func (r *Record) code(c *codec) {
	hasType := r.Type != nil
	if c.flags(&r.Outer, &hasType); hasType {
		r.Type = cmp.Or(r.Type, &Type{})
		r.Type.code(c)
	}
	c.strings(&r.Name, &r.Call)
	r.Steps.code(c)
	number(c, &r.Before)
	list(c, &r.Facets, (*Facet).code)
	list(c, &r.Hits, (*Hit).code)
}
