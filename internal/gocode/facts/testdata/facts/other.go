//go:build other

package facts

type word uint64

const limit = 1024

func trace() int { calledElsewhere(); return 1 }
