package zoo

import (
	"encoding/binary"
	"encoding/json"
)

func encodeJob(job Job) ([]byte, error) {
	return json.Marshal(job) // want
}

func appendJob(buf []byte, job Job) []byte {
	return binary.LittleEndian.AppendUint64(buf, uint64(job.ID))
}
