//go:build profile

package cli

import (
	"log"
	"os"
	"runtime/pprof"
)

// startProfile records the process's use of the CPU in a new file of the folder
// $BENCHPIPE_PROFILES, from which make profiles makes the compiler's guide.
func startProfile(program string) (stop func()) {
	file, err := os.CreateTemp(os.Getenv("BENCHPIPE_PROFILES"), program+".*.prof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	return pprof.StopCPUProfile
}
