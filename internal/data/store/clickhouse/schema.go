package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/hotpath/internal/data/store/snapshot"
)

const (
	version     = 1
	versionView = "hotpath_format"
)

// A table is a ReplacingMergeTree. A row that is sent twice is the same row twice,
// and the engine keeps one. That is what makes a retry safe.
type table struct {
	name             string
	columns          []string // each a name and a type
	partition, order string
	rowsInGranule    int
}

func (t table) columnNames() string {
	return list(t.columns, func(column string) string { return strings.Fields(column)[0] })
}

func memoryColumns() []string {
	return []string{
		"memory_live", "memory_garbage", "memory_idle", "memory_stacks", "memory_runtime", "memory_outside", "memory_rss",
	}
}

// valueColumns names the arrays with a kind's values. The sum of each is in NAME_total.
func valueColumns(kind snapshot.Kind) []string {
	return [...][]string{
		snapshot.CPU:       {"cpu_samples", "cpu_nanos"},
		snapshot.Heap:      {"alloc_objects", "alloc_space", "inuse_objects", "inuse_space"},
		snapshot.Goroutine: {"goroutines"},
	}[kind]
}

// snapshotsTable has one row for a snapshot, so that one is there whole or not at all.
func snapshotsTable() table {
	columns := []string{
		"day Date", "service String", "nanos Int64", "stretch UInt64", "span Int64",
		"target UInt64", "instance String", "label_keys Array(String)", "label_values Array(String)",
	}
	for _, name := range memoryColumns() {
		columns = append(columns, name+" Int64")
	}
	for kind := range snapshot.Kinds {
		for _, column := range []string{"_taken UInt8", "_period Int64", "_window Int64", "_stacks Array(UInt64)"} {
			columns = append(columns, kind.String()+column)
		}
		for _, name := range valueColumns(kind) {
			columns = append(columns, name+" Array(Int64)", name+"_total Int64")
		}
	}
	return table{"hotpath_snapshots", columns, "toYYYYMMDD(day)", "(service, nanos, stretch)", 64}
}

// Stacks and frames are kept for each month, so that they too can expire.
func stacksTable() table {
	return table{"hotpath_stacks", []string{
		"month Date", "service String", "id UInt64", "frames Array(UInt64)",
		"label_keys Array(String)", "label_texts Array(String)", "label_numbers Array(Int64)", "label_units Array(String)",
	}, "toYYYYMM(month)", "(service, id)", 1024}
}

func framesTable() table {
	return table{"hotpath_frames", []string{
		"month Date", "service String", "id UInt64",
		"functions Array(String)", "files Array(String)", "lines Array(Int64)", "start_lines Array(Int64)",
	}, "toYYYYMM(month)", "(service, id)", 1024}
}

func (db *Database) table(name string) string { return "`" + db.name + "`." + name }

var errNoStore = errors.New("the database has no store; check its name, or start one with hotpath watch -store")

func (db *Database) checkVersion(ctx context.Context) error {
	var found []uint64
	err := db.query(ctx, "SELECT toUInt64(version) FROM "+db.table(versionView), func(s *scanner) {
		found = append(found, s.uint64())
	})
	if hasCode(err, unknownTable, unknownDatabase) {
		return errNoStore
	}
	switch {
	case err != nil:
		return err
	case len(found) != 1:
		return errNotClickHouse
	case found[0] != version:
		return incompatibleError(fmt.Sprintf(
			"the store has format version %d, and this hotpath knows only %d; use a newer hotpath", found[0], version))
	}
	return nil
}

// Prepare makes the tables unless there is a store, which may then be a cluster's.
// Any number of watchers may do so at once.
func (db *Database) Prepare(ctx context.Context) error {
	if err := db.checkVersion(ctx); !errors.Is(err, errNoStore) {
		return err
	}
	// A user may have the right to make tables in a database, and not to make the database.
	var statements []string
	var definition string
	err := db.query(ctx, "SHOW CREATE DATABASE `"+db.name+"`", func(s *scanner) { definition = s.text() })
	if hasCode(err, unknownDatabase) {
		statements = append(statements, "CREATE DATABASE IF NOT EXISTS `"+db.name+"`")
	} else if err != nil {
		return err
	}
	engine := "ReplacingMergeTree"
	if strings.Contains(definition, "ENGINE = Replicated") { // otherwise each replica would have only the rows that it was sent
		engine = "Replicated" + engine
	}
	for _, t := range []table{framesTable(), stacksTable(), snapshotsTable()} {
		statements = append(statements, fmt.Sprintf(
			"CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s PARTITION BY %s ORDER BY %s SETTINGS index_granularity = %d",
			db.table(t.name), strings.Join(t.columns, ", "), engine, t.partition, t.order, t.rowsInGranule))
	}
	// Last, as it vouches for the others.
	statements = append(statements,
		fmt.Sprintf("CREATE VIEW IF NOT EXISTS %s AS SELECT %d AS version", db.table(versionView), version))
	for _, statement := range statements {
		if err := db.execute(ctx, statement); err != nil {
			return err
		}
	}
	return db.checkVersion(ctx)
}
