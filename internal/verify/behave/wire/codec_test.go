package wire

import (
	"bytes"
	"math/rand"
	"reflect"
	"testing"
)

// fill gives every field a value, so that one which the codec forgets is noticed.
func fill(v reflect.Value, random *rand.Rand, depth int) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, random, depth)
		}
	case reflect.Slice:
		for n := random.Intn(3); n > 0 && depth < 4; n-- {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(v.Index(v.Len()-1), random, depth+1)
		}
	case reflect.String:
		v.SetString("a\xff\x00é"[:random.Intn(6)])
	case reflect.Bool:
		v.SetBool(random.Intn(2) == 0)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(random.Uint64()) >> random.Intn(64))
	case reflect.Uint8, reflect.Uint32, reflect.Uint64:
		v.SetUint(random.Uint64() >> random.Intn(64))
	}
}

func TestAMessageIsReadAsItWasWritten(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for i := range 300 {
		sent := []Message{&Batch{}, &Outcome{}, &Record{}}[i%3]
		fill(reflect.ValueOf(sent).Elem(), random, 0)
		blank := func() Message { return reflect.New(reflect.TypeOf(sent).Elem()).Interface().(Message) }
		data, got := Encode(sent), blank()
		if err := Read(bytes.NewReader(data), got); err != nil || !reflect.DeepEqual(got, sent) {
			t.Fatalf("sent %+v, got %+v, %v", sent, got, err)
		}
		if Read(bytes.NewReader(data[:len(data)-1]), blank()) == nil {
			t.Fatal("a message that was cut off has been read")
		}
		data[4+random.Intn(len(data)-4)] = 0xff
		_ = Read(bytes.NewReader(data), blank()) // it may fail, and must not panic
	}
}
