// Package once has the rules for values that are made again and again, and the rewrites that keep them.
package once
