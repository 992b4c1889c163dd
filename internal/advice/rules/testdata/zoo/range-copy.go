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

func count[T any](items []T, accepted func(*T) bool) (n int) {
	for _, item := range items { // want
		if accepted(&item) {
			n++
		}
	}
	return n
}

func countOrders() int { return count(make([]order, 9), (*order).isSmall) }

func discounted(orders []order) (sum int) {
	for _, o := range orders {
		o.amount /= 2
		sum += o.amount
	}
	return sum
}
