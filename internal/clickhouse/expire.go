package clickhouse

import (
	"context"
	"fmt"
	"time"
)

// An Expiry is the snapshots that the server has agreed to delete. It does so in the background.
type Expiry struct {
	Services  []string
	Snapshots int
	Before    time.Time
}

// Expire deletes some services' snapshots of the days that ended before a time, and their stacks of
// the months that did. It deletes rows, as a partition has other services too, and the server
// refuses to drop a large one. After an error, the result is what was deleted until then.
func (db *Database) Expire(ctx context.Context, services []string, before time.Time) (Expiry, error) {
	first := dayOf(before)
	expiry := Expiry{Before: first.time()}
	var err error
	if expiry.Services, expiry.Snapshots, err = db.delete(ctx, snapshotsTable(), services, fmt.Sprint("day < ", first)); err != nil {
		return expiry, err
	}
	for _, t := range []table{stacksTable(), framesTable()} {
		if _, _, err := db.delete(ctx, t, services, fmt.Sprint("month < ", first.month())); err != nil {
			return expiry, err
		}
	}
	return expiry, nil
}

// delete looks first, as a mutation costs the server work even if it finds nothing.
func (db *Database) delete(ctx context.Context, t table, services []string, isOld string) (found []string, count int, err error) {
	chosen := func(services []string) string {
		return fmt.Sprintf("WHERE %s AND service IN (%s)", isOld, list(services, quote))
	}
	err = db.query(ctx, fmt.Sprintf("SELECT service, count() FROM %s FINAL %s GROUP BY service ORDER BY service", db.table(t.name), chosen(services)),
		func(s *scanner) { found, count = append(found, s.text()), count+int(s.int64()) })
	if err == nil && len(found) > 0 {
		err = db.execute(ctx, fmt.Sprintf("ALTER TABLE %s DELETE %s", db.table(t.name), chosen(found)))
	}
	if err != nil {
		return nil, 0, err
	}
	return found, count, nil
}
