package explain

import (
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
)

// A Cause is the kind of work that a cost comes from.
type Cause int

// The causes. Scheduler occurs only in a summary, as it is never below a line of code.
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
	Sleep // only in wall time
	causeCount
)

func (c Cause) String() string {
	return [causeCount]string{
		"compute", "alloc", "copy", "map", "string", "format", "regexp", "reflect", "encoding",
		"scheduler", "syscall", "lock", "channel", "gc", "sleep",
	}[c]
}

func causeNamed(name string) (Cause, bool) {
	for c := range causeCount {
		if c.String() == name {
			return c, true
		}
	}
	return Compute, false
}

// MarshalText gives a cause its name in JSON.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// then returns the cause of a stack that so far has the cause c and goes on into
// a frame with the cause inner. As a rule the outer one stands, since it is what
// the user's line asked for: Sprintf's allocations are a cost of formatting.
func (c Cause) then(inner Cause) Cause {
	if c == Compute || inner == GC || c < Scheduler && inner >= Syscall {
		return inner
	}
	return c
}

// causeOf returns what a function says about the cost below it, or Compute if nothing.
func causeOf(function string) Cause {
	pkg, name := funcname.Split(function)
	pkg = strings.TrimPrefix(pkg, "vendor/")
	within := func(trees ...string) bool {
		for _, tree := range trees {
			if isWithin(pkg, tree) {
				return true
			}
		}
		return false
	}
	switch {
	case pkg == "runtime":
		return causeInRuntime(name)
	case pkg == "" && hasAnyPrefix(name, "gcWriteBarrier"):
		return GC
	case pkg == "" && hasAnyPrefix(name, "aeshash"):
		return Map
	case pkg == "" && hasAnyPrefix(name, "memeq", "cmpbody", "indexb", "countbody"):
		return String
	case within("internal/runtime/maps", "maps"), within("sync", "internal/sync") && hasAnyPrefix(name, "(*Map)", "(*HashTrieMap"):
		return Map
	case within("sync", "internal/sync") && hasAnyPrefix(name, "(*Mutex)", "(*RWMutex)", "(*Cond)", "(*WaitGroup).Wait", "runtime_Semacquire"):
		return Lock
	case within("syscall") && !hasAnyPrefix(name, "Getenv", "Errno"), within("internal/poll", "internal/syscall", "golang.org/x/sys"):
		return Syscall
	case within("strconv", "internal/strconv", "time") && hasAnyPrefix(name, "Parse", "Atoi", "Unquote"),
		pkg == "fmt" && hasAnyPrefix(name, "Scan", "Sscan", "Fscan"):
		return Encoding
	case within("fmt", "strconv", "internal/strconv", "log", "text/template", "html/template"),
		pkg == "time" && hasAnyPrefix(name, "Time.Format", "Time.AppendFormat", "Time.String", "Duration.String"):
		return Format
	case within("regexp"):
		return Regexp
	case within("reflect", "internal/reflectlite"):
		return Reflect
	case within("encoding", "compress", "net/url", "mime", "google.golang.org/protobuf") || isCodec(pkg):
		return Encoding
	case pkg == "bytes" && hasAnyPrefix(name, "(*Buffer)", "(*Reader)", "growSlice", "Clone", "NewBuffer", "NewReader"),
		pkg == "internal/bytealg" && name == "MakeNoZero":
		return Compute // these only hold bytes, and the frames below say what that costs
	case within("strings", "bytes", "unicode", "internal/bytealg", "internal/stringslite"):
		return String
	}
	return Compute
}

// isCodec guesses from its path whether a package outside the standard library encodes data.
func isCodec(pkg string) bool {
	for word := range strings.FieldsFuncSeq(pkg, func(r rune) bool { return r == '/' || r == '-' || r == '.' }) {
		switch word {
		case "json", "jsoniter", "easyjson", "yaml", "toml", "xml", "protobuf", "msgpack", "cbor", "bson", "compress", "snappy":
			return true
		}
	}
	return false
}

// causeInRuntime goes by prefixes, as the runtime's functions come in many
// variants and change their names between releases.
func causeInRuntime(name string) Cause {
	switch {
	case isCollector(name), hasAnyPrefix(name, "gcAssist", "gcStart", "gcMark", "gcDrain", "gcWriteBarrier", "wb", "bulkBarrier",
		"scanobject", "scanObject", "scanSpan", "scanblock", "sweepone", "deductSweepCredit", "(*sweepLocked)", "(*mheap).reclaim"), name == "GC":
		return GC
	case hasAnyPrefix(name, "mallocgc", "newobject", "newarray", "makeslice", "growslice", "convT", "makechan", "newproc", "copystack", "moveSlice"):
		return Alloc
	case hasAnyPrefix(name, "map", "makemap", "hashGrow", "growWork", "evacuate", "aeshash", "memhash", "strhash", "interhash", "nilinterhash"):
		return Map
	case hasAnyPrefix(name, "concat", "slicebytetostring", "slicerunetostring", "stringtoslice", "intstring", "rawstring",
		"cmpstring", "memequal", "strequal", "decoderune", "encoderune", "countrunes"):
		return String
	case hasAnyPrefix(name, "memmove", "memclr", "typedmemmove", "typedmemclr", "typedslicecopy", "slicecopy", "duff"):
		return Copy
	case hasAnyPrefix(name, "chansend", "chanrecv", "closechan", "select", "block") && !hasAnyPrefix(name, "blockevent", "blocksampled"):
		return Channel
	case hasAnyPrefix(name, "semacquire", "semrelease", "_LostContendedRuntimeLock"):
		return Lock
	case hasAnyPrefix(name, "schedule", "findRunnable", "findrunnable", "sysmon", "park_m", "goexit0", "gopreempt_m", "goschedImpl"):
		return Scheduler
	}
	return Compute
}

// isCollector reports whether a function of the runtime runs the background collection.
func isCollector(name string) bool {
	return hasAnyPrefix(name, "gcBgMarkWorker", "bgsweep", "bgscavenge", "_GC")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// isWithin reports whether a path with slashes is tree or lies below it.
func isWithin(path, tree string) bool {
	rest, ok := strings.CutPrefix(path, tree)
	return ok && (rest == "" || rest[0] == '/')
}
