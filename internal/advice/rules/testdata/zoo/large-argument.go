package zoo

//go:noinline
func (o order) isLarge() bool { return o.amount > 100 } // want

func (o *order) isSmall() bool { return o.amount < 10 }

func countLarge(orders []order) (n int) {
	for i := range orders {
		if orders[i].isLarge() {
			n++
		}
	}
	return n
}

func firstIsSmall(orders []order) bool { return orders[0].isSmall() }
