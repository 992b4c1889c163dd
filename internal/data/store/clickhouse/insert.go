package clickhouse

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

// A block is rows for one table.
type block struct {
	rows
	ends []int // of each row
}

func (b *block) endRow() { b.ends = append(b.ends, len(b.rows)) }

// insertSettings keep the server from saying yes before it has stored the rows.
func (db *Database) insertSettings(ctx context.Context) (url.Values, error) {
	var version string
	if err := db.query(ctx, "SELECT version()", func(s *scanner) { version = s.text() }); err != nil {
		return nil, err
	}
	var year, month int
	if _, err := fmt.Sscanf(version, "%d.%d", &year, &month); err != nil {
		return nil, errNotClickHouse
	}
	settings := url.Values{"insert_distributed_sync": {"1"}}
	if year*100+month >= 2110 { // an older server refuses a setting that it does not know
		settings.Set("wait_for_async_insert", "1")
	}
	return settings, nil
}

// insert sends a block, in several requests once a proxy has called one too large.
func (w *Writer) insert(ctx context.Context, settings url.Values, t table, b block) error {
	const small = 64 << 10

	largest, parameters := int(w.largest.Load()), maps.Clone(settings)
	parameters.Set("query", fmt.Sprintf("INSERT INTO %s (%s) FORMAT RowBinary", w.DB.table(t.name), t.columnNames()))
	for start, ends := 0, b.ends; len(ends) > 0; {
		count := len(ends)
		if largest > 0 {
			count, _ = slices.BinarySearch(ends, start+largest+1)
			count = max(count, 1)
		}
		content := b.rows[start:ends[count-1]]
		switch err := receipt(w.DB.post(ctx, parameters, string(content))); {
		case err == nil:
			start, ends = ends[count-1], ends[count:]
		case count > 1 && hasStatus(err, http.StatusRequestEntityTooLarge):
			largest = len(content) / 2
			w.largest.Store(int64(largest))
		case count > 1 && len(content) > small && !isAnswer(err) && ctx.Err() == nil:
			largest = len(content) / 2 // a proxy that hangs up on a large request may lose its own 413
		default:
			return err
		}
	}
	return nil
}

// receipt checks the answer to an insert, which is empty.
func receipt(body io.ReadCloser, err error) error {
	if err != nil {
		return err
	}
	defer body.Close()
	if n, err := io.Copy(io.Discard, io.LimitReader(body, 1)); n == 0 {
		return err
	}
	return errNotClickHouse
}
