package probe

import (
	"sync"
	"time"
)

// The probe has one timer, so that it can tell whether the program has any.
var clock struct {
	sync.Mutex
	timer           *time.Timer
	began, nextSave time.Time
	saving          bool
}

// tickTime is short enough for the runtime's log to hold the samples of many processors.
const tickTime = 100 * time.Millisecond

func startClock(limit time.Duration, savesCPU bool) {
	clock.Lock()
	defer clock.Unlock()
	clock.began = time.Now()
	clock.nextSave = clock.began.Add(2 * tickTime)
	clock.timer = time.AfterFunc(untilTick(limit), func() { tick(limit, savesCPU) })
}

func untilTick(limit time.Duration) time.Duration {
	if left := limit - time.Since(clock.began); limit > 0 && left < tickTime {
		return left
	}
	return tickTime
}

// tick prepares for the ends that nothing can catch.
func tick(limit time.Duration, savesCPU bool) {
	if limit > 0 && time.Since(clock.began) >= limit {
		timeOut()
	}
	idle, due := false, false
	if streamer != nil {
		idle, due = streamer.poll()
	}
	clock.Lock()
	if !clock.saving && streamer != nil && streamer.yield(idle) {
		return // for the last time
	}
	clock.timer.Reset(untilTick(limit)) // before anything that allocates, and so may be held up
	if !clock.saving && time.Now().After(clock.nextSave) {
		clock.saving = true
		go timedSave(savesCPU)
	}
	clock.Unlock()
	if due {
		streamer.flush()
	}
}

// timedSave leaves up to a fifth of a run unsaved, and more only if saving is slow.
func timedSave(withCPU bool) {
	const shortest, longest = 250 * time.Millisecond, 30 * time.Second
	began := time.Now()
	save(withCPU)
	pause := time.Since(clock.began) / 4
	if bearable := 10 * time.Since(began); pause < bearable {
		pause = bearable
	}
	if pause < shortest {
		pause = shortest
	} else if pause > longest {
		pause = longest
	}
	clock.Lock()
	defer clock.Unlock()
	clock.saving, clock.nextSave = false, began.Add(pause)
}
