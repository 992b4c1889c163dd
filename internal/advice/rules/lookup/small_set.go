package lookup

import (
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// SmallSet returns the rule small-set.
func SmallSet() rule.Rule {
	return rule.Rule{
		Name:    "small-set",
		Family:  rule.Lookup,
		Fix:     rule.ConditionalFix,
		Summary: "Hot code makes maps that serve as sets of a few items",
		Doc: `A map costs two allocations and about 200 bytes for its first item. The profile shows that these stay small: they
hardly ever grow beyond their first eight places.

	if !slices.Contains(set, x) {
		set = append(set, x)
	}

A slice does not drop duplicates by itself, and searching it gets slow beyond a few dozen items.`,
		Find: func(p *rule.Pass) {
			for _, m := range p.Maps {
				empty, isStruct := facts.Core(m.Elem()).(*types.Struct)
				if !facts.IsBasic(m.Elem(), types.IsBoolean) && (!isStruct || empty.NumFields() > 0) ||
					!p.IsHot(p.Func(m.Made)) || p.RunsOnce(m.Made) || p.File(m.Made).IsTest() {
					continue
				}
				claims := operations(p, m)
				for _, index := range m.Indexes {
					if p.Access(index) != facts.Read {
						large := func(s rule.Sample) bool { return rule.ObjectsOf("mapassign")(s) && s.ObjectSize > p.SmallMapSize(m) }
						claims = append(claims, p.Claim(index, rule.Either(rule.MapGrowing(), large)).As("growing"),
							p.Claim(index, rule.InMap()).As("storing"))
					}
				}
				isSmall := func(c rule.Measured) bool {
					growing := c.Parts["growing"]
					if c.Objects > 0 { // these are steadier than the time, of which one collection may take much
						return growing.Objects <= c.Objects/10 && growing.Bytes <= c.Bytes/4 &&
							c.ObjectSize <= 2*p.SmallMapSize(m)
					}
					return growing.CPU <= c.CPU/4 && c.Parts["storing"].CPU > c.CPU/5 && p.HasNoRoom(m.Made)
				}
				rewrite := edit.With(setToSlice, m.Made)
				reportMap(p, m, rule.Match{Rewrite: rewrite, Group: p.Func(m.Made), Claims: claims, Judge: rule.SayIf(isSmall,
					m.Name+" is a set that stays small, and each one costs a whole map.",
					"Use a slice of "+p.ShowType(m.Key(), m.Made)+p.Since("go1.21", m.Made, " and slices.Contains", " and a loop")+
						", or a mark on each item. A slice does not drop duplicates by itself, and gets slow beyond a few dozen.")})
			}
		},
	}
}
