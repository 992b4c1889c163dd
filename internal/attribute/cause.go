package attribute

import (
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
)

// refine returns the cause of a stack that so far has the cause c and goes on into
// a frame with the cause inner. As a rule the outer one stands, since it is what
// the user's line asked for: Sprintf's allocations are a cost of formatting.
func refine(c, inner finding.Cause) finding.Cause {
	if c == finding.Compute || inner == finding.GC || c < finding.Scheduler && inner >= finding.Syscall {
		return inner
	}
	return c
}

// causeOf returns what a function says about the cost below it, or Compute if nothing.
func causeOf(function string) finding.Cause {
	pkg, name := funcname.Split(function)
	pkg = strings.TrimPrefix(pkg, "vendor/")
	within := func(trees ...string) bool {
		for _, tree := range trees {
			if origin.IsWithin(pkg, tree) {
				return true
			}
		}
		return false
	}
	switch {
	case pkg == "runtime":
		return causeInRuntime(name)
	case pkg == "" && funcname.HasPrefix(name, "gcWriteBarrier"):
		return finding.GC
	case pkg == "" && funcname.HasPrefix(name, "aeshash"):
		return finding.Map
	case pkg == "" && funcname.HasPrefix(name, "memeq", "cmpbody", "indexb", "countbody"):
		return finding.String
	case within("internal/runtime/maps", "maps"),
		within("sync", "internal/sync") && funcname.HasPrefix(name, "(*Map)", "(*HashTrieMap"):
		return finding.Map
	case within("sync", "internal/sync") &&
		funcname.HasPrefix(name, "(*Mutex)", "(*RWMutex)", "(*Cond)", "(*WaitGroup).Wait", "runtime_Semacquire"):
		return finding.Lock
	case within("syscall") && !funcname.HasPrefix(name, "Getenv", "Errno"),
		within("internal/poll", "internal/syscall", "golang.org/x/sys"):
		return finding.Syscall
	case within("strconv", "internal/strconv", "time") && funcname.HasPrefix(name, "Parse", "Atoi", "Unquote"),
		pkg == "fmt" && funcname.HasPrefix(name, "Scan", "Sscan", "Fscan"):
		return finding.Encoding
	case within("fmt", "strconv", "internal/strconv", "log", "text/template", "html/template"),
		pkg == "time" && funcname.HasPrefix(name, "Time.Format", "Time.AppendFormat", "Time.String", "Duration.String"):
		return finding.Format
	case within("regexp"):
		return finding.Regexp
	case within("reflect", "internal/reflectlite"):
		return finding.Reflect
	case within("encoding", "compress", "net/url", "mime", "google.golang.org/protobuf") || isCodec(pkg):
		return finding.Encoding
	case pkg == "bytes" && funcname.HasPrefix(name, "(*Buffer)", "(*Reader)", "growSlice", "Clone", "NewBuffer", "NewReader"),
		pkg == "internal/bytealg" && name == "MakeNoZero":
		return finding.Compute // these only hold bytes, and the frames below say what that costs
	case within("strings", "bytes", "unicode", "internal/bytealg", "internal/stringslite"):
		return finding.String
	}
	return finding.Compute
}

// isCodec guesses from its path whether a package outside the standard library encodes data.
func isCodec(pkg string) bool {
	for word := range strings.FieldsFuncSeq(pkg, func(r rune) bool { return r == '/' || r == '-' || r == '.' }) {
		switch word {
		case "json", "jsoniter", "easyjson", "yaml", "toml", "xml", "protobuf",
			"msgpack", "cbor", "bson", "compress", "snappy":
			return true
		}
	}
	return false
}

// causeInRuntime goes by prefixes, as the runtime's functions come in many
// variants and change their names between releases.
func causeInRuntime(name string) finding.Cause {
	switch {
	case isCollector(name),
		funcname.HasPrefix(name, "gcAssist", "gcStart", "gcMark", "gcDrain", "gcWriteBarrier", "wb", "bulkBarrier",
			"scanobject", "scanObject", "scanSpan", "scanblock", "sweepone", "deductSweepCredit",
			"(*sweepLocked)", "(*mheap).reclaim"), name == "GC":
		return finding.GC
	case funcname.HasPrefix(name, "mallocgc", "newobject", "newarray", "makeslice",
		"growslice", "convT", "makechan", "newproc", "copystack", "moveSlice"):
		return finding.Alloc
	case funcname.HasPrefix(name, "map", "makemap", "hashGrow", "growWork", "evacuate",
		"aeshash", "memhash", "strhash", "interhash", "nilinterhash"):
		return finding.Map
	case funcname.HasPrefix(name, "concat", "slicebytetostring", "slicerunetostring",
		"stringtoslice", "intstring", "rawstring",
		"cmpstring", "memequal", "strequal", "decoderune", "encoderune", "countrunes"):
		return finding.String
	case funcname.HasPrefix(name, "memmove", "memclr", "typedmemmove",
		"typedmemclr", "typedslicecopy", "slicecopy", "duff"):
		return finding.Copy
	case funcname.HasPrefix(name, "chansend", "chanrecv", "closechan", "select", "block") &&
		!funcname.HasPrefix(name, "blockevent", "blocksampled"):
		return finding.Channel
	case funcname.HasPrefix(name, "semacquire", "semrelease", "_LostContendedRuntimeLock"):
		return finding.Lock
	case funcname.HasPrefix(name, "schedule", "findRunnable", "findrunnable",
		"sysmon", "park_m", "goexit0", "gopreempt_m", "goschedImpl"):
		return finding.Scheduler
	}
	return finding.Compute
}

// isCollector reports whether a function of the runtime runs the background collection.
func isCollector(name string) bool {
	return funcname.HasPrefix(name, "gcBgMarkWorker", "bgsweep", "bgscavenge", "_GC")
}
