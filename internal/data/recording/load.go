package recording

import "example.com/hotpath/internal/sys/notice"

// A Load is what the requests of hotpath load met. Its times are in seconds.
type Load struct {
	Plan LoadPlan `json:"plan"`

	Requests          int64   `json:"requests"`
	Failures          int64   `json:"failures"` // errors, and replies with a status of 400 or more
	RequestsPerSecond float64 `json:"requests_per_second"`
	Latency           Latency `json:"latency_seconds"`
	// Slices divide the run into equal times, and so show how steady it was.
	Slices []Slice `json:"slices"`
	// Warnings say where the figures are not of the server alone.
	Warnings notice.Warnings `json:"warnings,omitempty"`

	// These are what the server spent on each request, if that is known.
	CPUSeconds  *float64 `json:"cpu_seconds,omitempty"`
	CPUSamples  int64    `json:"cpu_samples,omitempty"`
	Bytes       *float64 `json:"bytes,omitempty"`
	Allocs      *float64 `json:"allocs,omitempty"`
	AllocsExact bool     `json:"allocs_exact,omitempty"`
}

// A LoadPlan is what two loads must share to be comparable.
type LoadPlan struct {
	Connections int     `json:"connections"`
	Rate        float64 `json:"rate,omitempty"`
	KeepAlive   bool    `json:"keep_alive"`
	HTTP2       bool    `json:"http2,omitempty"`
	Profiled    bool    `json:"profiled"`
	// Checksum is of the methods, paths and sizes of the requests, which may hold secrets.
	Checksum uint32 `json:"checksum"`
}

// A Latency sums up the times of some requests. All are zero if there are none.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
	Mean float64 `json:"mean"`
}

// A Slice is the requests that ended in one stretch of a load.
type Slice struct {
	Seconds  float64 `json:"seconds"`
	Requests int64   `json:"requests"` // that have a latency
	Latency  Latency `json:"latency_seconds"`
}
