//go:build !linux

package perfevent

import "errors"

type sampler struct {
	rings    map[int]*ring
	userOnly bool
	lost     uint64
}

type ring struct{}

func (*sampler) follow([]int) error { return errors.ErrUnsupported }
func (*sampler) drain(func(sample)) {}
func (*sampler) close()             {}
