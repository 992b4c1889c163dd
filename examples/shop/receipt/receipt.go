// Package receipt words what was bought.
package receipt

// Join lists the items, with a semicolon after each.
func Join(items []string) string {
	text := ""
	for _, item := range items {
		text += item + ";"
	}
	return text
}
