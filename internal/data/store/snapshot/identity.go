package snapshot

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// An identity is the content of a thing, laid out to be hashed. Things are named
// by their content so that watchers agree without talking to each other. The
// hashes are stored, so neither the layout nor the function may change.
type identity []byte

// The first byte of an identity keeps unlike things apart.
const (
	targetDomain byte = iota + 1
	functionDomain
	frameDomain
	labelsDomain
	stackDomain
)

func (id identity) number(n uint64) identity { return binary.LittleEndian.AppendUint64(id, n) }

func (id identity) text(s string) identity { return append(id.number(uint64(len(s))), s...) }

func (id identity) sum() uint64 { return xxhash.Sum64(id) }
