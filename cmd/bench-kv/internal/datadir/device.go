package datadir

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// DeviceWritten returns the bytes that the folder's block device has been sent,
// by all processes. It is 0 if the filesystem has no single device, or the
// system is not Linux.
func (d *Dir) DeviceWritten() int64 {
	const (
		sectorsWrittenField = 6
		sectorSize          = 512 // in these statistics, whatever the device's own is
	)
	var folder unix.Stat_t
	if err := unix.Stat(d.path, &folder); err != nil {
		return 0
	}
	device := uint64(folder.Dev) //nolint:unconvert // Its type depends on the system.
	statistics, err := os.ReadFile(fmt.Sprintf("/sys/dev/block/%d:%d/stat", unix.Major(device), unix.Minor(device)))
	fields := strings.Fields(string(statistics))
	if err != nil || len(fields) <= sectorsWrittenField {
		return 0
	}
	sectors, _ := strconv.ParseInt(fields[sectorsWrittenField], 10, 64) // 0 if it is no number
	return sectors * sectorSize
}
