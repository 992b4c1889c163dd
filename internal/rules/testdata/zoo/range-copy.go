package zoo

type order struct {
	amount int
	note   [1016]byte
}

func revenue(orders []order) (sum int) {
	for _, o := range orders { // want
		sum += o.amount + int(o.note[sum&7])
	}
	return sum
}

func byIndex(orders []order) (sum int) {
	for i := range orders {
		sum += orders[i].amount
	}
	return sum
}

func ofSmall(points []point) (sum int) {
	for _, p := range points {
		sum += p.x
	}
	return sum
}
