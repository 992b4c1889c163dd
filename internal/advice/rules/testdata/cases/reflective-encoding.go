package cases

import (
	"bytes"
	"encoding/binary"
	"io"
)

type port uint16

func Numbers(n int, x float64, y float32) ([]byte, error) {
	var buf bytes.Buffer
	binary.Write(&buf, binary.BigEndian, uint32(n))
	binary.Write(&buf, binary.LittleEndian, port(n))
	_ = binary.Write(&buf, binary.LittleEndian, x)
	_ = binary.Write(&buf, binary.BigEndian, y)
	if err := binary.Write(&buf, binary.BigEndian, int64(n)); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

func MissInt(n int) error {
	err := binary.Write(new(bytes.Buffer), binary.BigEndian, n)
	return err
}

func MissReturned(n int) error {
	buf := new(bytes.Buffer)
	return binary.Write(buf, binary.BigEndian, int32(n))
}

func MissWriter(n int) {
	binary.Write(io.Discard, binary.BigEndian, int32(n))
}

func MissNegative() []byte {
	var buf bytes.Buffer
	binary.Write(&buf, binary.BigEndian, int16(-1))
	return buf.Bytes()
}
