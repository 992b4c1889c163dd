package rules

import (
	"go/types"

	"example.com/hotpath/internal/code"
)

func smallSet() Rule {
	return Rule{
		Name:    "small-set",
		Summary: "Hot code makes maps that serve as sets of a few items",
		Doc: `A map costs two allocations and about 200 bytes for its first item. The profile shows that these stay small: they
hardly ever grow beyond their first eight places.

	if !slices.Contains(set, x) {
		set = append(set, x)
	}

A slice does not drop duplicates by itself, and searching it gets slow beyond a few dozen items.`,
		find: func(p *pass) {
			for _, m := range p.maps {
				empty, isStruct := code.Core(m.Elem()).(*types.Struct)
				if !code.IsBasic(m.Elem(), types.IsBoolean) && (!isStruct || empty.NumFields() > 0) || !p.hot(p.Func(m.made)) || p.runsOnce(m.made) || p.File(m.made).IsTest() {
					continue
				}
				claims := p.operations(m)
				for _, index := range m.indexes {
					if p.Access(index) != code.Read {
						large := func(s Sample) bool { return objectsOf("mapassign")(s) && s.ObjectSize > p.smallMapSize(m) }
						claims = append(claims, p.claim(index, either(mapGrowing(), large)).as("growing"), p.claim(index, inMap()).as("storing"))
					}
				}
				isSmall := func(c Measured) bool {
					growing := c.Parts["growing"]
					return growing.CPU <= c.CPU/4 && growing.Objects <= c.Objects/10 && c.ObjectSize <= 2*p.smallMapSize(m) &&
						(c.Objects > 0 || c.Parts["storing"].CPU > c.CPU/5 && p.hasNoRoom(m.made))
				}
				p.reportMap(m, Match{Group: p.Func(m.made), Claims: claims, Judge: sayIf(isSmall,
					m.name+" is a set that stays small, and each one costs a whole map.",
					"Use a slice of "+p.showType(m.Key(), m.made)+p.since("go1.21", m.made, " and slices.Contains", " and a loop")+
						", or a mark on each item. A slice does not drop duplicates by itself, and gets slow beyond a few dozen.")})
			}
		},
	}
}
