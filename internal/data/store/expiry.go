package store

import (
	"context"
	"time"

	"example.com/hotpath/internal/sys/unit"
)

// expireHourly carries out -keep in ClickHouse.
func (f *fleetSink) expireHourly(ctx context.Context) {
	for {
		for f.isDown.Load() {
			if !sleep(ctx, f.pause()) {
				return
			}
		}
		f.expire(ctx)
		if !sleep(ctx, time.Hour) {
			return
		}
	}
}

// expire may have years to look through. It outlasts ctx by a little, or a short watch would never delete.
func (f *fleetSink) expire(ctx context.Context) {
	limited, cancel := withPatience(context.WithoutCancel(ctx), time.Hour)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(usualPatience, cancel) })()
	expiry, err := f.server.DB.Expire(limited, f.Services, f.Instances, time.Now().Add(-f.Keep))
	if expiry.Snapshots > 0 {
		f.notices.add("deleted", "", "%s: for -keep, ClickHouse is deleting %s of %s, from before %s",
			f.name, unit.Count(expiry.Snapshots, "snapshot"), listed(expiry.Services), expiry.Before.Format(time.RFC3339))
	}
	if err != nil {
		f.notices.add("not-deleted", "", "%s: -keep could not delete old snapshots: %v", f.name, err)
	}
}
