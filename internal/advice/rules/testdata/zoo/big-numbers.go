package zoo

import "math/big"

func product(a, b int64) *big.Int {
	return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) // want
}

func powerOfTwo(n uint) *big.Int {
	return new(big.Int).Lsh(one, n) // want, but not measured
}

var one = big.NewInt(1) // want, but not measured
