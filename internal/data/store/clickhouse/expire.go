package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// An Expiry is the snapshots that the server has agreed to delete. It does so in the background.
type Expiry struct {
	Services  []string
	Snapshots int
	Before    time.Time
}

// Expire deletes some services' snapshots of the days that ended before a time, and their stacks of the
// months that did. Of a service that is in instances, it deletes only those. It deletes rows, as a
// partition has other services too, and the server refuses to drop a large one.
// After an error, the result is what was deleted until then.
func (db *Database) Expire(ctx context.Context, services []string, instances map[string][]string, before time.Time) (Expiry, error) {
	first := dayOf(before)
	isOwn := "1"
	if len(instances) > 0 {
		var pairs []string
		for service, names := range instances {
			pairs = append(pairs, list(names, func(name string) string {
				return "(" + quote(service) + "," + quote(name) + ")"
			}))
		}
		isOwn = fmt.Sprintf("(service NOT IN (%s) OR (service, instance) IN (%s))",
			list(slices.Sorted(maps.Keys(instances)), quote), strings.Join(pairs, ","))
	}
	expiry := Expiry{Before: first.time()}
	var err error
	if expiry.Services, expiry.Snapshots, err = db.delete(ctx, snapshotsTable(), services, fmt.Sprintf("day < %v AND %s", first, isOwn)); err != nil {
		return expiry, err
	}
	// A service's instances share their stacks.
	shared, _, err := db.find(ctx, snapshotsTable(), services, fmt.Sprintf("day < %v AND NOT %s", first.month(), isOwn))
	services = slices.DeleteFunc(slices.Clone(services), func(service string) bool {
		return slices.Contains(shared, service)
	})
	for _, t := range []table{stacksTable(), framesTable()} {
		if err == nil && len(services) > 0 {
			_, _, err = db.delete(ctx, t, services, fmt.Sprint("month < ", first.month()))
		}
	}
	return expiry, err
}

// find returns those of the services that have rows that meet a condition, and the number of the rows.
func (db *Database) find(ctx context.Context, t table, services []string, condition string) (found []string, count int, err error) {
	statement := fmt.Sprintf(
		"SELECT service, count() FROM %s FINAL WHERE %s AND service IN (%s) GROUP BY service ORDER BY service",
		db.table(t.name), condition, list(services, quote))
	err = db.query(ctx, statement, func(s *scanner) { found, count = append(found, s.text()), count+int(s.int64()) })
	return found, count, err
}

// delete looks first, as a mutation costs the server work even if it finds nothing.
func (db *Database) delete(ctx context.Context, t table, services []string, condition string) (found []string, count int, err error) {
	if found, count, err = db.find(ctx, t, services, condition); err == nil && len(found) > 0 {
		err = db.execute(ctx, fmt.Sprintf("ALTER TABLE %s DELETE WHERE %s AND service IN (%s)",
			db.table(t.name), condition, list(found, quote)))
	}
	if err != nil {
		return nil, 0, err
	}
	return found, count, nil
}
