//go:build !other

package facts

type word int32

const limit = 16

func trace() int { return 0 }
