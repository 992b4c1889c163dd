package cases

import "strconv"

type account struct {
	name    string
	balance int
	history [20]int
}

func accountsOf(numbers []int) []account {
	accounts := make([]account, len(numbers))
	for i, n := range numbers {
		accounts[i] = account{name: strconv.Itoa(n), balance: n}
	}
	return accounts
}

func (a account) isOverdrawn() bool { return a.balance < 0 }

func Overdrawn(numbers []int) (overdrawn, most int) {
	accounts := accountsOf(numbers)
	for _, a := range accounts { // in order
		if a.isOverdrawn() {
			overdrawn += 1 + a.history[0]
		}
	}
	var richest account
	for _, a := range accountsOf(numbers) {
		if a.balance > richest.balance {
			richest = a
		}
	}
	return overdrawn, richest.balance
}

func Balances(numbers []int) map[string]int {
	accounts := accountsOf(numbers)
	byName := make(map[string]int, len(accounts))
	for i, a := range accounts {
		byName[a.name] += i * a.balance
	}
	return byName
}

func MissChangesCopy(numbers []int) (sum int) {
	accounts := accountsOf(numbers)
	for _, a := range accounts {
		a.balance++
	}
	for i := range accounts {
		sum += accounts[i].balance
	}
	return sum
}

func MissChangesElement(numbers []int) (sum int) {
	accounts := accountsOf(numbers)
	for i, a := range accounts {
		empty(&accounts[i].balance)
		sum += a.balance
	}
	return sum
}

func empty(balance *int) { *balance = 0 }

func MissKeepsPointers(numbers []int) int {
	accounts := accountsOf(append(numbers, 1))
	var last *account
	for _, a := range accounts {
		last = &a
	}
	last.balance = 7
	return accounts[len(numbers)].balance
}

type pile[T any] struct{ items []T }

func (p *pile[T]) drop() { p.items = nil }

type worker struct {
	todo pile[int]
	log  [20]int
}

func MissGenericMethod(numbers []int) (n int) {
	workers := []worker{{todo: pile[int]{numbers}}}
	for i, w := range workers {
		workers[i].todo.drop()
		n += len(w.todo.items)
	}
	return n
}

func (a *account) isEmpty() bool { return a.balance == 0 }

func Names(numbers []int) (names []string) {
	for _, a := range accountsOf(numbers) {
		if !a.isEmpty() {
			names = append(names, a.name)
		}
	}
	return names
}

func MissFilterInPlace(numbers []int) (sum int) {
	accounts := accountsOf(append(numbers, 5))
	kept := accounts[:0]
	for _, a := range accounts {
		kept = append(kept, account{})
		sum += a.balance
	}
	return sum
}

func (a *account) reader() func() int { return func() int { return a.balance } }

func missReaderOf(accounts []account) func() int {
	for _, a := range accounts {
		return a.reader()
	}
	return func() int { return 0 }
}

func MissClosureOfMethod(numbers []int) int {
	accounts := accountsOf(append(numbers, 1))
	read := missReaderOf(accounts)
	accounts[0].balance++
	return read()
}

func (a *account) owner() string { return a.name }

func (a *account) ownerLater() func() string { return a.owner }

func MissMethodValue(numbers []int) string {
	accounts := accountsOf(append(numbers, 1))
	var direct, indirect func() string
	for _, a := range accounts {
		direct = a.owner
	}
	for _, a := range accounts {
		indirect = a.ownerLater()
	}
	accounts[len(numbers)].name = "changed"
	return direct() + indirect()
}

func (a *account) report(to *int) { *to = a.balance }

func MissDeferredMethod(numbers []int) (first int) {
	accounts := accountsOf(append(numbers, 1))
	for _, a := range accounts[:1] {
		defer a.report(&first)
	}
	accounts[0].balance++
	return 0
}
