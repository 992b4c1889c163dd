package zoo

type stack struct{ items []any }

func (s *stack) push(item any) { s.items = append(s.items, item) }

func pushAll(s *stack, numbers []int) {
	s.items = s.items[:0]
	for _, n := range numbers {
		s.push(n) // want
	}
}

func pushPointer(s *stack, p *point) { s.push(p) }

func pushConstant(s *stack) { s.push(1000) }

func isInt(v any) bool { _, ok := v.(int); return ok }

func staysOnStack(n int) bool { return isInt(n) }
