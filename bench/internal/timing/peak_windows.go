package timing

import "os"

// Windows does not report a finished process's memory.
func peakMemory(*os.ProcessState) int64 { return 0 }
