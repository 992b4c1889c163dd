// Package reflection has the rules for work that is done by reflection.
package reflection
