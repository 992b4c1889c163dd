package pprof

import (
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/listing"
	"example.com/hotpath/internal/profile/query"
)

func listingFormats() []Format {
	// An instruction is best explained with the calls that were inlined at it.
	withInlines := func(o *query.Options) { everyAddress(o); o.NoInlines = false }
	return []Format{
		{
			Name: "list", Help: "the source of the functions that match, with the cost of each line", TakesPattern: true,
			adjust: func(o *query.Options) { o.Trim, o.Granularity = false, query.Lines },
			compute: func(r *request) (drawing, error) {
				l, err := listing.Source(r.View, r.pattern, r.finder(srcfile.Anywhere))
				if err != nil {
					return nil, err
				}
				r.Warnings = append(r.Warnings, l.Warnings...)
				return l.Write, nil
			},
		},
		{
			Name: "disasm", Help: "the assembly of the functions that match, with the cost of each instruction",
			TakesPattern: true,
			adjust:       withInlines,
			compute: func(r *request) (drawing, error) {
				l, err := listing.Assembly(r.View, r.pattern)
				if err != nil {
					return nil, err
				}
				r.Warnings = append(r.Warnings, l.Warnings...)
				return l.Write, nil
			},
		},
		{
			Name: "weblist", Help: "source and assembly of the functions that match, opened in a browser", TakesPattern: true,
			extension: "html", viewers: browsers(), adjust: withInlines,
			compute: func(r *request) (drawing, error) {
				l, err := listing.Web(r.View, r.pattern, r.finder(srcfile.Project)) // the page may be passed on
				if err != nil {
					return nil, err
				}
				r.Warnings = append(r.Warnings, l.Warnings...)
				return l.Write, nil
			},
		},
	}
}
