package zoo

type user struct {
	email string
	age   int
}

func (u *user) hasEmail(email string) bool { return u.email == email }

func userByEmail(users map[string]*user, email string) *user {
	for _, u := range users { // want
		if u.hasEmail(email) {
			return u
		}
	}
	return nil
}

func totalAge(users map[string]*user) (sum int) {
	for _, u := range users {
		if u.age > 17 {
			sum += u.age
		}
	}
	return sum
}
