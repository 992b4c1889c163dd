package finding

// A Cause is the kind of work that a cost comes from.
type Cause int

// The causes. No profile has Scheduler below a line of code.
const (
	Compute Cause = iota
	Alloc
	Copy
	Map
	String
	Format
	Regexp
	Reflect
	Encoding
	Scheduler
	// From here on, a cause is where the time really went whoever asked for it:
	// Fprintf to a file is slow for its system call and not for its format.
	Syscall
	Lock
	Channel
	GC
	Sleep   // only in wall time
	Network // only in a trace
	CauseCount
)

func (c Cause) String() string {
	return [CauseCount]string{
		"compute", "alloc", "copy", "map", "string", "format", "regexp", "reflect", "encoding",
		"scheduler", "syscall", "lock", "channel", "gc", "sleep", "network",
	}[c]
}

// CauseNamed is the reverse of String.
func CauseNamed(name string) (Cause, bool) {
	for c := range CauseCount {
		if c.String() == name {
			return c, true
		}
	}
	return Compute, false
}

// MarshalText gives a cause its name in JSON.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Activity names the work behind a cause.
func (c Cause) Activity() string {
	return [CauseCount]string{
		Compute:   "computing",
		Alloc:     "allocating",
		Copy:      "copying or clearing memory",
		Map:       "map operations",
		String:    "building or scanning strings",
		Format:    "formatting",
		Regexp:    "regular expressions",
		Reflect:   "reflection",
		Encoding:  "encoding or decoding",
		Scheduler: "scheduling",
		Syscall:   "system calls",
		Lock:      "locks",
		Channel:   "channel operations",
		GC:        "garbage collection",
		Sleep:     "sleeping",
		Network:   "the network",
	}[c]
}
