package zoo

import (
	"reflect"
	"slices"
)

func sameWords(a, b []string) bool {
	return reflect.TypeOf(a).Kind() == reflect.Slice && reflect.DeepEqual(a, b) // want
}

func sameWordsPlainly(a, b []string) bool { return slices.Equal(a, b) }
